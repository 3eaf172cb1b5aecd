// Explores the schedules of one scenario and judges what they give.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "classes/class_under_test.h"
#include "classes/communications.h"
#include "classes/judge.h"
#include "config/finding_kind.h"
#include "scenario/teardown.h"

namespace heddle {

// One execution that shows a fault. It has yet to be shrunk and confirmed.
struct Symptom {
  FindingKind kind = FindingKind::Crash;  // Every hang is a Deadlock until it has been traced.
  Scenario scenario;
  Request replay;
  Outcome outcome;  // Empty for a race.
  Verdict verdict;
  std::optional<Race> race;
};

struct Examination {
  // One for each kind and place, with the fewest preemptions. None if the scenario fails serially.
  std::vector<Symptom> symptoms;
  Plan plan;                         // Of the last free run.
  Response response;                 // Likewise.
  std::vector<SiteIdentity> points;  // Plan::points, and what the runs added.
  uint64_t work = 0;                 // See work_of.
  SerialCache::Entry serial_runs;    // What the class's cache should learn.
  std::vector<SeenOrder> orders;     // Only of a steered test.
  bool undecided = false;            // Some outcome could not be judged.
  bool fails_serially = false;
  bool broke_invariant = false;  // In a way that a serial order does too.
};

// A deterministic measure of the time that a request took, in units of about one event.
uint64_t work_of(const Response& response);

Runner runner_on(Worker& worker);
TestRules rules_of(const ClassUnderTest& subject, const Scenario& scenario);
bool shows_own_threads(const Scenario& scenario, const Outcome& outcome);
FindingKind kind_of(const Verdict& verdict, const Outcome& outcome);

// Runs `plan`, again whenever races show that it lacked scheduling points. For tasks too. Symptoms always
// have their teardown.
Examination examine(const ClassUnderTest& subject, Worker& worker, const Scenario& scenario, Plan plan,
                    Teardown teardown = Teardown::Made);
// With StrategyKind::Auto: DPOR first, and random schedules if that does not finish within Plan::executions.
Examination examine_thoroughly(const ClassUnderTest& subject, Worker& worker, const Scenario& scenario,
                               Plan plan, Teardown teardown = Teardown::Made);

// The same for two symptoms that look alike, in whichever tests: the kind and the place.
std::string signature_of(const Symptom& symptom);
// The names of the methods that the threads call, sorted.
std::vector<std::string> concurrent_methods(const ClassModel& model, const Scenario& scenario);

}  // namespace heddle
