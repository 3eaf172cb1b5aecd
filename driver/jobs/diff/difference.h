// From a test that seems to tell the versions apart to a confirmed Finding. Not from within a task.
#pragma once

#include <optional>

#include "jobs/diff/behaviours.h"
#include "jobs/diff/versions.h"
#include "report/finding.h"

namespace heddle {

// The smallest test in which `side` still has a behaviour of this sort that the other version lacks, with its
// execution. None if a longer search of the other version finds it there too.
std::optional<Symptom> shrink_difference(Versions& versions, Version side, Sort sort, const Symptom& symptom);

// Judges one execution of `side`, made in a fresh process, against a long search of the other version.
std::optional<Finding> confirm_difference(Versions& versions, Version side, const Scenario& scenario,
                                          const Request& replay);

// `scenario` is the new version's.
Scenario shrink_sequential_difference(Versions& versions, const Scenario& scenario);
std::optional<Finding> confirm_sequential_difference(Versions& versions, const Scenario& scenario);

// Whether the finding is a fault that only the old version has.
bool is_fix(const Finding& finding);

}  // namespace heddle
