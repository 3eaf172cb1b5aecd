#include "jobs/diff/difference.h"

#include <algorithm>
#include <utility>

#include "classes/confirm.h"
#include "classes/explain.h"
#include "classes/shrink.h"
#include "explore/follow_up.h"
#include "jobs/diff/diff_replay.h"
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
      explore_behaviours(versions, version, subject.explorer().spare_worker(), scenario, std::move(plan));
  subject.learn_points(behaviours.points);
  return behaviours;
}

Behaviours search_long(Versions& versions, Version version, const Scenario& scenario) {
  Behaviours first = search_version(versions, version, scenario, kShortSearch);
  if (first.finished) return first;
  const uint64_t affordable = kLongSearchWork * first.executions / std::max<uint64_t>(first.work, 1);
  return search_version(versions, version, scenario, std::clamp(affordable, 2 * kShortSearch, kLongSearch));
}

std::optional<SequentialDifference> differs_serially(Versions& versions, const Both<Scenario>& scenarios,
                                                     PrivateState state = PrivateState::LeftOut) {
  Both<SerialRuns> runs;
  for (const Version version : kVersions) {
    runs[version] = run_serially(versions[version], versions[version].explorer().spare_worker(),
                                 scenarios[version], false);
  }
  return first_difference({{&runs[Version::Old], &runs[Version::New]}},
                          versions.rules_of(Version::New, scenarios[Version::New]), state);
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
  store_origins(versions.origins(), finding.schedule);
}

// If the job ends before the execution is traced, the finding has only its schedule.
Finding describe_request(const ClassUnderTest& subject, FindingKind kind, const std::string& message,
                         const Request& request, const Methods& methods) {
  Finding finding;
  if (follow_up(subject.explorer().budget(), Stage::Confirming,
                [&] { finding = describe(kind, message, subject.explorer().trace(request), methods); }))
    return finding;
  finding.kind = kind;
  finding.message = message;
  finding.methods = methods;
  return as_first_seen(std::move(finding), request);
}

// For results that are no fault by themselves.
Finding describe_results(const ClassUnderTest& subject, const Symptom& symptom) {
  const Scenario& scenario = symptom.scenario;
  const std::vector<std::string> calls = describe_calls(subject.model(), scenario);
  std::vector<std::string> results;
  for (size_t call = scenario.first_call_of(0); call < symptom.outcome.calls.size(); ++call) {
    const CallResult& result = symptom.outcome.calls[call];
    if (!result.text.empty() || result.status == CallStatus::Unfinished)
      results.push_back(concat(calls[call], " → ", result_text(result)));
  }
  Methods methods = concurrent_methods(subject.model(), scenario);
  Finding finding =
      describe_request(subject, FindingKind::Difference,
                       results.empty() ? "every call returns" : join(results, ", "), symptom.replay, methods);
  methods.erase(std::ranges::unique(methods).begin(), methods.end());
  finding.id = join(methods, " ");
  attach_scenario(finding, subject, scenario);
  return finding;
}

// A version that swaps one fault for another has fixed nothing.
bool has_fault_of_its_own(Versions& versions, const Difference& difference) {
  if (!difference.theirs.has_fault()) return false;
  bool has_one = true;
  follow_up(versions.budget(), Stage::Confirming, [&] {
    const Behaviours ours = search_long(versions, difference.side, difference.symptom.scenario);
    const std::vector<Behaviour> own =
        only_in(versions, other_than(difference.side), difference.theirs, ours);
    has_one = !own.empty() && own.front().sort != Sort::Results;
  });
  return has_one;
}

std::string verdict_of(Change change) {
  return change == Change::Regression ? "regression" : change == Change::Fix ? "fix" : "change";
}

std::string impression_of(Change change) {
  return change == Change::Other ? "" : concat(" This looks like a ", verdict_of(change), ".");
}

// Every call has returned what it should, and the callbacks ran as in some order of the calls. That comes
// with calling them outside a lock, which is how a deadlock is mended.
bool is_order_of_callbacks(ClassUnderTest& subject, const Symptom& symptom) {
  if (symptom.verdict.ruling != Ruling::WrongResults) return false;
  const std::vector<Step> calls = all_calls(subject.model(), symptom.scenario);
  TestRules any_order = rules_of(subject, symptom.scenario);
  TestRules without_callbacks = any_order;
  any_order.quiescent = true;
  for (size_t index = 0; index < calls.size(); ++index)
    without_callbacks.calls[index].approximate |=
        subject.model().operations[calls[index].operation].kind == OperationKind::Callbacks;
  const auto is_fine = [&](const TestRules& rules) {
    return Judge(rules, symptom.replay.plan, runner_on(subject.explorer().spare_worker()))
               .judge(symptom.outcome)
               .ruling == Ruling::Fine;
  };
  bool is_order = false;
  follow_up(subject.explorer().budget(), Stage::Confirming,
            [&] { is_order = is_fine(without_callbacks) && is_fine(any_order); });
  return is_order;
}

std::optional<Finding> describe_difference(Versions& versions, const Difference& difference) {
  const auto& [side, behaviour, symptom, theirs] = difference;
  ClassUnderTest& subject = versions[side];
  const bool is_fault = behaviour.sort != Sort::Results;
  std::optional<Finding> finding =
      is_fault ? confirm_symptom(subject, subject.explorer().spare_worker(), symptom,
                                 side == Version::New ? OrderAdvice::Given : OrderAdvice::None)
               : describe_results(subject, symptom);
  if (!finding) return std::nullopt;
  const Change change = !is_fault || is_order_of_callbacks(subject, symptom) ? Change::Other
                        : side == Version::New                               ? Change::Regression
                        : has_fault_of_its_own(versions, difference)         ? Change::Other
                                                                             : Change::Fix;
  finding->details["verdict"] = verdict_of(change);
  finding->details["other_side_exhaustive"] = theirs.exhaustive;
  if (is_fault) finding->details["fault"] = name_of(finding->kind);
  // An explanation that opens with the message would say it twice.
  for (std::string& paragraph : finding->explanation) {
    if (paragraph.starts_with(finding->message + ". ")) paragraph.erase(0, finding->message.size() + 2);
  }
  finding->message = concat("only in the ", name_of(side),
                            " version: ", is_fault ? name_of(finding->kind) + ": " : "", finding->message);
  finding->explanation.push_back(concat(bound_of(theirs, other_than(side)), impression_of(change)));
  if (is_fault) {
    set_fault(*finding, as_difference(finding->fault, side));
  } else {
    finding->id = make_id(finding->kind, {subject.model().qualified_name, name_of(side), finding->id});
  }
  attach_versions(*finding, versions, side);
  return finding;
}

std::optional<Difference> replay_difference(Versions& versions, Version side, const Scenario& scenario,
                                            const Request& replay) {
  const Version other = other_than(side);
  const std::optional<Both<Scenario>> both = versions.for_both(side, scenario);
  if (!both) return std::nullopt;
  versions.learn_address_dependence(*both);
  const Behaviours ours =
      explore_behaviours(versions, side, versions[side].explorer().spare_worker(), scenario, replay.plan);
  Behaviours theirs = search_long(versions, other, (*both)[other]);
  const std::vector<Behaviour> found = only_in(versions, side, ours, theirs);
  if (found.empty()) return std::nullopt;
  return Difference{side, found.front(), ours.seen.at(found.front()), std::move(theirs)};
}

Finding sequential_finding(Versions& versions, const Scenario& scenario,
                           const SequentialDifference& difference) {
  const ClassUnderTest& subject = versions[Version::New];
  const ClassModel& model = subject.model();
  const Operation& operation = model.operations[all_calls(model, scenario)[difference.call].operation];
  const std::string message =
      concat(describe_calls(model, scenario)[difference.call], " → ", difference.results[Version::New],
             " in the new version, but ", difference.results[Version::Old], " in the old");
  Finding finding = describe_request(subject, FindingKind::SequentialDifference, message,
                                     serial_request(subject, scenario, {difference.order}), {operation.name});
  finding.id = make_id(finding.kind, {operation.qualified_name});
  const auto& [old_fails, new_fails] = difference.fails.values;
  const Change change = new_fails == old_fails ? Change::Other : new_fails ? Change::Regression : Change::Fix;
  finding.details["verdict"] = verdict_of(change);
  // A fix must not stand for a regression of the same method.
  if (change != Change::Other)
    finding.id = make_id(finding.kind, {operation.qualified_name, verdict_of(change)});
  finding.explanation.push_back(
      concat("No two calls overlap here. Tests that show this are not searched for concurrent differences.",
             impression_of(change)));
  attach_scenario(finding, subject, scenario);
  attach_versions(finding, versions, Version::New);
  return finding;
}

}  // namespace

std::optional<Difference> shrink_difference(Versions& versions, Difference difference) {
  const Version side = difference.side;
  const Behaviour wanted = difference.behaviour;
  const bool is_fault = wanted.sort != Sort::Results;
  uint64_t work = 0;
  const auto differs = [&](const Scenario& scenario) {
    const std::optional<Both<Scenario>> both = versions.for_both(side, scenario);
    if (!both || work > kDifferenceShrinkWork) return false;
    Behaviours ours = explore_behaviours(versions, side, versions[side].explorer().spare_worker(), scenario,
                                         difference.symptom.replay.plan);
    if (!is_fault || !ours.seen.contains(wanted))
      ours = search_version(versions, side, scenario, kShortSearch);
    work += ours.work;
    if (is_fault && !ours.seen.contains(wanted)) return false;
    Behaviours theirs = search_version(versions, other_than(side), (*both)[other_than(side)], kShortSearch);
    work += theirs.work;
    const std::vector<Behaviour> own = only_in(versions, side, ours, theirs);
    const auto found = std::ranges::find_if(
        own, [&](const Behaviour& one) { return is_fault ? one == wanted : one.sort == Sort::Results; });
    if (found == own.end() ||
        differs_serially(versions, *both, is_fault ? PrivateState::LeftOut : PrivateState::Compared))
      return false;
    difference = {side, *found, ours.seen.at(*found), std::move(theirs)};
    return true;
  };
  bool stands = true;
  follow_up(versions.budget(), Stage::Shrinking, [&] {
    const Scenario first = difference.symptom.scenario;
    stands = differs(first);
    if (!stands) return;
    const Scenario smallest = shrink_scenario(versions[side], first, differs);
    // A full search of the smallest test, for the schedule with the fewest preemptions.
    const Behaviours last = search_version(versions, side, smallest, kShortSearch);
    const auto same = last.seen.find(difference.behaviour);
    if (same != last.seen.end() && count_preemptions(same->second.replay.plan.choices) <
                                       count_preemptions(difference.symptom.replay.plan.choices))
      difference.symptom = same->second;
  });
  return stands ? std::optional(std::move(difference)) : std::nullopt;
}

std::optional<Finding> confirm_difference(Versions& versions, Version side, const Scenario& scenario,
                                          const Request& replay) {
  const std::optional<Difference> difference = replay_difference(versions, side, scenario, replay);
  return difference ? describe_difference(versions, *difference) : std::nullopt;
}

std::optional<Finding> confirm_difference(Versions& versions, const Difference& difference) {
  // A few schedules of the other version can miss a failure, but seldom a race.
  const Behaviours& theirs = difference.theirs;
  const bool is_certain = theirs.finished || difference.behaviour.sort == Sort::Race;
  std::optional<Difference> again;
  if (follow_up(versions.budget(), is_certain ? Stage::Shrinking : Stage::Confirming, [&] {
        again = replay_difference(versions, difference.side, difference.symptom.scenario,
                                  difference.symptom.replay);
      }))
    return again ? describe_difference(versions, *again) : std::nullopt;
  std::optional<Finding> finding = describe_difference(versions, difference);
  if (finding && !is_certain && theirs.executions < kShortSearch) finding->in_doubt = true;
  return finding;
}

Fault as_difference(Fault fault, Version side) {
  fault.manner = concat(name_of(side), ' ', name_of(fault.kind), ' ', fault.manner);
  fault.kind = FindingKind::Difference;
  return fault;
}

Finding describe_sequential_difference(Versions& versions, Scenario scenario,
                                       SequentialDifference difference) {
  scenario = shrink_scenario(versions[Version::New], scenario, [&](const Scenario& smaller) {
    const std::optional<Both<Scenario>> both = versions.for_both(Version::New, smaller);
    std::optional<SequentialDifference> still = both ? differs_serially(versions, *both) : std::nullopt;
    if (!still || still->fails.values != difference.fails.values) return false;
    difference = *still;
    return true;
  });
  return sequential_finding(versions, scenario, difference);
}

std::optional<Finding> confirm_sequential_difference(Versions& versions, const Scenario& scenario) {
  const std::optional<Both<Scenario>> both = versions.for_both(Version::New, scenario);
  if (!both) return std::nullopt;
  versions.learn_address_dependence(*both);
  const std::optional<SequentialDifference> difference = differs_serially(versions, *both);
  if (!difference) return std::nullopt;
  return sequential_finding(versions, scenario, *difference);
}

Change change_of(const Finding& finding) {
  const auto verdict = finding.details.find("verdict");
  for (const Change change : {Change::Fix, Change::Other}) {
    if (verdict != finding.details.end() && verdict->second == Detail(verdict_of(change))) return change;
  }
  return Change::Regression;
}

}  // namespace heddle
