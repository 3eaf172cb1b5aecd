#include "jobs/diff/difference.h"

#include <algorithm>
#include <utility>

#include "jobs/common/confirm.h"
#include "jobs/common/explain.h"
#include "jobs/common/shrink.h"
#include "jobs/diff/sequential.h"
#include "report/describe.h"
#include "scenario/text.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr uint64_t kShortSearch = 400;
constexpr uint64_t kLongSearch = 10'000;
constexpr uint64_t kLongSearchWork = 60'000'000;
constexpr uint64_t kDifferenceShrinkWork = 100'000'000;

Behaviours search_version(Versions& versions, Version version, const Scenario& scenario,
                          uint64_t executions) {
  ClassUnderTest& subject = versions[version];
  Plan plan = subject.plan(executions);
  plan.strategy = StrategyKind::Auto;
  plan.executions = executions;
  Behaviours behaviours =
      explore_behaviours(subject, subject.explorer().spare_worker(), scenario, std::move(plan));
  subject.learn_points(behaviours.points);
  return behaviours;
}

Behaviours search_long(Versions& versions, Version version, const Scenario& scenario) {
  Behaviours first = search_version(versions, version, scenario, kShortSearch);
  if (first.finished) return first;
  const uint64_t affordable = kLongSearchWork * first.executions / std::max<uint64_t>(first.work, 1);
  return search_version(versions, version, scenario, std::clamp(affordable, 2 * kShortSearch, kLongSearch));
}

std::optional<SequentialDifference> differs_serially(Versions& versions, const Both<Scenario>& scenarios) {
  Both<SerialRuns> runs;
  for (const Version version : kVersions) {
    runs[version] = run_serially(versions[version], versions[version].explorer().spare_worker(),
                                 scenarios[version], false);
  }
  return first_difference({{&runs[Version::Old], &runs[Version::New]}},
                          rules_of(versions[Version::New], scenarios[Version::New]));
}

std::string bound_of(const Behaviours& other, Version version) {
  const std::string start = concat("The ", name_of(version), " version ");
  if (other.exhaustive)
    return concat(start, "cannot do this: all ", counted(other.executions, "schedule"),
                  " that differ were run.");
  if (other.finished) {
    return concat(start, "did not do this in any of its ", counted(other.executions, "schedule"),
                  ", with spin loops cut short.");
  }
  return concat(start, "did not do this in ", counted(other.executions, "schedule"), ", which were not all.");
}

void attach_versions(Finding& finding, const Versions& versions, Version side) {
  finding.details["side"] = name_of(side);
  finding.schedule.details["side"] = name_of(side);
  for (const Version version : kVersions) finding.schedule.paths[name_of(version)] = versions.folder(version);
}

// For results that are no fault by themselves.
Finding describe_results(const ClassUnderTest& subject, const Symptom& symptom) {
  const ExecutionPtr execution = subject.explorer().trace(symptom.replay);
  const Scenario& scenario = symptom.scenario;
  const std::vector<std::string> calls = describe_calls(subject.model(), scenario);
  std::vector<std::string> results;
  for (size_t call = scenario.first_call_of(0); call < execution->outcome.calls.size(); ++call) {
    const CallResult& result = execution->outcome.calls[call];
    if (!result.text.empty() || result.status == CallStatus::Unfinished)
      results.push_back(concat(calls[call], " → ", result_text(result)));
  }
  Methods methods = concurrent_methods(subject.model(), scenario);
  Finding finding =
      describe(FindingKind::Difference, results.empty() ? "every call returns" : join(results, ", "),
               execution, methods);
  methods.erase(std::ranges::unique(methods).begin(), methods.end());
  finding.id = join(methods, " ");
  attach_scenario(finding, subject, scenario);
  return finding;
}

}  // namespace

std::optional<Symptom> shrink_difference(Versions& versions, Version side, Sort sort,
                                         const Symptom& symptom) {
  const Version other = other_than(side);
  std::optional<Symptom> best;
  uint64_t work = 0;
  const auto differs = [&](const Scenario& scenario) {
    const std::optional<Both<Scenario>> both = versions.for_both(side, scenario);
    if (!both || work > kDifferenceShrinkWork) return false;
    ClassUnderTest& subject = versions[side];
    Behaviours ours = explore_behaviours(subject, subject.explorer().spare_worker(), scenario,
                                         best.value_or(symptom).replay.plan);
    if (sort == Sort::Results || !ours.seen.contains({sort, ""}))
      ours = search_version(versions, side, scenario, kShortSearch);
    work += ours.work;
    if (sort != Sort::Results && !ours.seen.contains({sort, ""})) return false;
    const Behaviours theirs = search_version(versions, other, (*both)[other], kShortSearch);
    work += theirs.work;
    const auto* found = ours.beyond(theirs, sort);
    if (found == nullptr || differs_serially(versions, *both)) return false;
    best = found->second;
    return true;
  };
  if (!differs(symptom.scenario)) return std::nullopt;
  const Scenario smallest = shrink_scenario(versions[side], symptom.scenario, differs);
  // A full search of the smallest test, for the schedule with the fewest preemptions.
  const Behaviours last = search_version(versions, side, smallest, kShortSearch);
  const auto same = last.seen.find({sort, ""});
  if (same != last.seen.end() && best &&
      count_preemptions(same->second.replay.plan.choices) < count_preemptions(best->replay.plan.choices)) {
    best = same->second;
  }
  return best;
}

std::optional<Finding> confirm_difference(Versions& versions, Version side, const Scenario& scenario,
                                          const Request& replay) {
  const Version other = other_than(side);
  const std::optional<Both<Scenario>> both = versions.for_both(side, scenario);
  if (!both) return std::nullopt;
  ClassUnderTest& subject = versions[side];
  Worker& worker = subject.explorer().spare_worker();
  const Behaviours ours = explore_behaviours(subject, worker, scenario, replay.plan);
  const Behaviours theirs = search_long(versions, other, (*both)[other]);
  const auto* found = ours.beyond(theirs);
  if (found == nullptr) return std::nullopt;
  const auto& [behaviour, symptom] = *found;

  const bool is_fault = behaviour.sort != Sort::Results;
  std::optional<Finding> finding =
      is_fault ? confirm_symptom(subject, worker, symptom) : describe_results(subject, symptom);
  if (!finding) return std::nullopt;
  // A version that swaps one fault for another has fixed nothing.
  const bool other_is_sound = theirs.seen.empty() || theirs.seen.begin()->first.sort == Sort::Results;
  const std::string verdict = !is_fault              ? "change"
                              : side == Version::New ? "regression"
                              : other_is_sound       ? "fix"
                                                     : "change";
  finding->details["verdict"] = verdict;
  finding->details["other_side_exhaustive"] = theirs.exhaustive;
  if (is_fault) finding->details["fault"] = name_of(finding->kind);
  // An explanation that opens with the message would say it twice.
  for (std::string& paragraph : finding->explanation) {
    if (paragraph.starts_with(finding->message + ". ")) paragraph.erase(0, finding->message.size() + 2);
  }
  finding->message = concat("only in the ", name_of(side),
                            " version: ", is_fault ? name_of(finding->kind) + ": " : "", finding->message);
  finding->explanation.push_back(concat(
      bound_of(theirs, other), verdict == "change" ? "" : concat(" This looks like a ", verdict, ".")));
  finding->kind = FindingKind::Difference;
  finding->id = make_id(finding->kind, {subject.model().qualified_name, name_of(side), finding->id});
  attach_versions(*finding, versions, side);
  return finding;
}

Scenario shrink_sequential_difference(Versions& versions, const Scenario& scenario) {
  return shrink_scenario(versions[Version::New], scenario, [&](const Scenario& smaller) {
    const std::optional<Both<Scenario>> both = versions.for_both(Version::New, smaller);
    return both && differs_serially(versions, *both);
  });
}

std::optional<Finding> confirm_sequential_difference(Versions& versions, const Scenario& scenario) {
  const std::optional<Both<Scenario>> both = versions.for_both(Version::New, scenario);
  const std::optional<SequentialDifference> difference =
      both ? differs_serially(versions, *both) : std::nullopt;
  if (!difference) return std::nullopt;
  const ClassUnderTest& subject = versions[Version::New];
  const ClassModel& model = subject.model();
  const Operation& operation = model.operations[all_calls(model, scenario)[difference->call].operation];
  const std::string message =
      concat(describe_calls(model, scenario)[difference->call], " → ", difference->results[Version::New],
             " in the new version, but ", difference->results[Version::Old], " in the old");
  const ExecutionPtr execution =
      subject.explorer().trace(serial_request(subject, scenario, {difference->order}));
  Finding finding = describe(FindingKind::SequentialDifference, message, execution, {operation.name});
  finding.id = make_id(finding.kind, {operation.qualified_name});
  finding.explanation.emplace_back(
      "No two calls overlap here. Tests that show this are not searched for concurrent differences.");
  attach_scenario(finding, subject, scenario);
  attach_versions(finding, versions, Version::New);
  return finding;
}

bool is_fix(const Finding& finding) {
  const auto verdict = finding.details.find("verdict");
  return verdict != finding.details.end() && verdict->second == Detail(std::string("fix"));
}

}  // namespace heddle
