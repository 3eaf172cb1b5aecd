#include "jobs/diff/new_version_check.h"

#include <algorithm>
#include <utility>

#include "classes/culprit.h"
#include "classes/test_rounds.h"
#include "explore/follow_up.h"
#include "scenario/edit.h"
#include "scenario/storage.h"

namespace heddle {
namespace {

constexpr uint64_t kOldVersionExecutions = 1000;

// The test without its added calls, and with each of its other calls in their place.
std::vector<Scenario> without_added_calls(const ClassModel& model, Scenario scenario,
                                          const Operations& added) {
  const auto is_added = [&](const Step& call) { return added.contains(call.operation); };
  std::erase_if(scenario.prefix, is_added);
  std::erase_if(scenario.suffix, is_added);
  std::vector<Scenario> variants;
  for (const std::vector<Step>& thread : scenario.threads) {
    for (const Step& substitute : thread) {
      if (is_added(substitute)) continue;
      Scenario variant = scenario;
      for_each_step(variant, [&](Step& step) {
        if (is_added(step))
          step = {substitute.operation, substitute.receiver, substitute.arguments, step.id, step.after};
      });
      repair(model, variant);
      if (std::ranges::count(variants, variant) == 0) variants.push_back(std::move(variant));
    }
  }
  return variants;
}

}  // namespace

NewVersionCheck::NewVersionCheck(Versions& versions, Reporter& reporter)
    : versions_(versions),
      subject_(versions[Version::New]),
      reporter_(reporter),
      triage_(subject_, reporter, [this](Finding finding) { deliver(std::move(finding)); }) {}

std::vector<std::optional<Examination>> NewVersionCheck::check(const std::vector<Test>& tests) {
  auto results = subject_.explorer().map(tests.size(), [&](size_t index, Worker& worker) {
    return examine_test(subject_, worker, tests[index]);
  });
  Budget& budget = subject_.explorer().budget();
  for (size_t index = 0; index < tests.size(); ++index) {
    const std::optional<Examination>& result = results[index];
    if (!result) continue;
    ++tests_;
    budget.count_tests();
    subject_.learn_points(result->points);
    const bool has_only_races = may_share_files(subject_.model(), tests[index].scenario, result->response);
    for (const Symptom& symptom : result->symptoms) {
      if (has_only_races && !symptom.race) continue;
      if (reporter_.should_stop() && !reporter_.report().findings.empty()) break;
      triage_.take(symptom, concat("test ", budget.stats().tests));
    }
  }
  return results;
}

void NewVersionCheck::deliver(Finding finding) {
  if (old_version_has(finding)) return reporter_.add_other(std::move(finding), "also in the old version");
  finding.explanation.emplace_back(
      "This test cannot be compared with the old version, so it was judged as heddle check judges it.");
  reporter_.add(std::move(finding));
}

// A method that was faulty before is no less so beside a new one.
bool NewVersionCheck::old_version_has(const Finding& finding) {
  ClassUnderTest& old = versions_[Version::Old];
  Worker& worker = old.explorer().spare_worker();
  bool has_it = false;
  follow_up(versions_.budget(), Stage::Confirming, [&] {
    for (const Scenario& variant :
         without_added_calls(subject_.model(), load_scenario(subject_.model(), finding.schedule.scenario),
                             versions_.change().unmatched[Version::New])) {
      const std::optional<Both<Scenario>> both = versions_.for_both(Version::New, variant);
      if (!both || !old.contract().allows((*both)[Version::Old])) continue;
      Plan plan = old.plan(0);
      plan.executions = kOldVersionExecutions;
      for (const Symptom& symptom : examine_thoroughly(old, worker, (*both)[Version::Old], plan).symptoms) {
        has_it = blame(old, worker, symptom) == finding.fault;
        if (has_it) return;
      }
    }
  });
  return has_it;
}

void NewVersionCheck::finish() const {
  if (tests_ == 0) return;
  reporter_.report().counters["checked_alone"] = static_cast<int64_t>(tests_);
  reporter_.report().scope.notes.push_back(concat(
      "Checked on the new version alone, since they cannot be compared: ", counted(tests_, "test"), "."));
}

}  // namespace heddle
