// From a test that seems to tell the versions apart to a confirmed Finding. Not from within a task.
#pragma once

#include <optional>

#include "jobs/diff/behaviours.h"
#include "jobs/diff/sequential.h"
#include "report/finding.h"

namespace heddle {

// A behaviour of one version in one test, which the other has not shown.
struct Difference {
  Version side = Version::New;
  Behaviour behaviour;
  Symptom symptom;
  Behaviours theirs;  // Of the other version.
};

// The smallest test that still shows it, or the best so far when the time is up or after Ctrl-C. None if a
// longer search of the other version finds it there too.
std::optional<Difference> shrink_difference(Versions& versions, Difference difference);

// Judges one execution of `side`, made in a fresh process, against a long search of the other version.
std::optional<Finding> confirm_difference(Versions& versions, Version side, const Scenario& scenario,
                                          const Request& replay);
// The same, but if there is no time for that, the finding rests on what has been seen so far.
std::optional<Finding> confirm_difference(Versions& versions, const Difference& difference);

// The fault from which a difference takes its id.
Fault as_difference(Fault fault, Version side);

// `scenario` is the new version's. The first shrinks it, for as long as there is time.
Finding describe_sequential_difference(Versions& versions, Scenario scenario,
                                       SequentialDifference difference);
std::optional<Finding> confirm_sequential_difference(Versions& versions, const Scenario& scenario);

// A fault that only the new version has, one that only the old has, or neither.
enum class Change : uint8_t { Regression, Fix, Other };
Change change_of(const Finding& finding);

}  // namespace heddle
