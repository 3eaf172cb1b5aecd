#include "classes/examine.h"

#include <llvm/ADT/iterator.h>

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/predict.h"
#include "classes/batches.h"
#include "classes/held_tasks.h"
#include "classes/serial_witness.h"
#include "explore/follow_up.h"
#include "report/describe.h"
#include "support/error.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr uint64_t kWorkPerRequest = 4000;
constexpr uint64_t kWorkPerExecution = 300;
constexpr int kMostReruns = 4;
// A class with threads of its own has many serial results, and one that was missed would be a false alarm.
constexpr uint64_t kRecheckSchedules = 256;

void keep_simplest(std::vector<Symptom>& symptoms, Symptom symptom) {
  const std::string signature = signature_of(symptom);
  for (Symptom& known : symptoms) {
    if (signature_of(known) != signature) continue;
    const uint64_t count = known.outcome.count + symptom.outcome.count;
    if (cost_of(symptom.replay.plan.choices) < cost_of(known.replay.plan.choices)) {
      known = std::move(symptom);
    }
    known.outcome.count = count;
    return;
  }
  symptoms.push_back(std::move(symptom));
}

// A serial order can reuse freed memory too, but only one that is run under many schedules does.
bool reuses_memory(const Outcome& outcome) {
  return std::ranges::count(outcome.choices, ChoiceKind::Reuse, &Choice::kind) > 0;
}

bool breaks_invariant(const ClassModel& model, const Scenario& scenario, const Outcome& outcome) {
  size_t index = scenario.first_call_of(scenario.threads.size());
  return std::ranges::any_of(scenario.suffix, [&](const Step& call) {
    const CallResult& result = outcome.calls[index++];
    return model.operations[call.operation].kind == OperationKind::Invariant && result.text == "false";
  });
}

void add_races(const ClassUnderTest& subject, const Scenario& scenario, const Request& request, Judge& judge,
               Examination& result) {
  for (const Race& race : result.response.races) {
    Symptom symptom = {FindingKind::DataRace, scenario, replay_of(request, race.choices), {}, {}, race};
    // Running every order is expensive, and is no use once the race has been reported.
    if (!subject.options().ignores(symptom.kind) && !subject.has_reported_race(signature_of(symptom)))
      result.fails_serially = judge.fails_serially();
    if (result.fails_serially) return;
    keep_simplest(result.symptoms, std::move(symptom));
  }
}

void note_rules(const ClassUnderTest& subject, const Scenario& scenario, const Judge& judge) {
  if (judge.fired().empty()) return;
  const std::vector<Step> calls = all_calls(subject.model(), scenario);
  for (const auto& [rule, call] : judge.fired()) {
    const OperationKind kind = subject.model().operations[calls[call].operation].kind;
    if (kind != OperationKind::Constructor && kind != OperationKind::Destructor)
      subject.contract().note(rule, calls[call].operation);
  }
}

// What has run by the end then depends on the clock.
bool sets_timer(const ClassModel& model, const Step& step) {
  bool found = false;
  for_each_value(model, step,
                 [&](const Type& type, const Value&) { found |= type.purpose == Purpose::Timer; });
  return found;
}

// Such a call takes effect, or shows what it sees, in the middle of another, which no serial order can show.
bool acts_in_callback(const ClassUnderTest& subject, const Scenario& scenario) {
  bool found = false;
  for_each_step(scenario, [&](const Step& step) {
    for_each_value(subject.model(), step, [&](const Type&, const Value& value) {
      for (const Step& nested : value.steps) {
        const bool is_silent = subject.model().operations[nested.operation].is_const &&
                               !passes_form(subject.model(), nested, Form::Role::StandIn);
        if (is_silent || !subject.contract().uses(Rule::CallingBack)) continue;
        subject.contract().note(Rule::CallingBack, nested.operation);
        found = true;
      }
    });
  });
  return found;
}

// Calls that wait for one computation may all get its exception, which in a serial order only one does.
bool throws_in_callback(const ClassUnderTest& subject, const std::vector<Step>& calls) {
  if (!subject.contract().uses(Rule::ThrowingCallback) || !subject.recipe().options.scenarios.empty())
    return false;
  const auto call = std::ranges::find_if(
      calls, [&](const Step& one) { return passes_form(subject.model(), one, Form::Role::Throwing); });
  if (call != calls.end()) subject.contract().note(Rule::ThrowingCallback, call->operation);
  return call != calls.end();
}

// Making the token is a step of its own, outside the call.
bool races_with_token(const ClassUnderTest& subject, const Scenario& scenario) {
  if (scenario.threads.size() < 2 || !subject.contract().uses(Rule::Token)) return false;
  bool found = false;
  for (const std::vector<Step>& thread : scenario.threads) {
    for (const Step& call : thread) {
      if (!passes_form(subject.model(), call, Form::Role::Token)) continue;
      subject.contract().note(Rule::Token, call.operation);
      found = true;
    }
  }
  return found;
}

// Each of two objects may be linearizable without the pair being so.
void leave_out_handle_states(const ClassUnderTest& subject, const Scenario& scenario, TestRules& rules) {
  if (!subject.recipe().options.guesses_contract || !subject.contract().uses(Rule::HandleState)) return;
  std::vector<std::pair<size_t, uint32_t>> looks;  // Calls, each with its operation.
  bool calls_object = false;
  size_t index = scenario.prefix.size();
  for (const std::vector<Step>& thread : scenario.threads) {
    for (const Step& call : thread) {
      const Operation& operation = subject.model().operations[call.operation];
      calls_object |= operation.receiver == kObject;
      if (operation.receiver != kObject && operation.receiver != kNoResource)
        looks.emplace_back(index, call.operation);
      ++index;
    }
  }
  if (!calls_object || looks.empty()) return;
  const std::vector<Step> calls = all_calls(subject.model(), scenario);
  if (subject.model().operations[calls.back().operation].kind == OperationKind::Callbacks)
    rules.calls.back().approximate = true;
  for (const auto& [call, operation] : looks) {
    rules.calls[call].approximate = true;
    subject.contract().note(Rule::HandleState, operation);
  }
}

void judge_response(const ClassUnderTest& subject, const Scenario& scenario, const Request& request,
                    const TestRules& rules, const Runner& runner, Examination& result) {
  const ClassModel& model = subject.model();
  const Response& response = result.response;
  Judge judge(rules, request.plan, runner);
  std::optional<Judge> recheck;
  const auto has_wrong_results = [&] {
    return std::ranges::count(result.symptoms, FindingKind::NonLinearizable, &Symptom::kind) > 0;
  };
  const auto wants_wrong_results = [&] {
    return !subject.options().ignores(FindingKind::NonLinearizable) && !has_wrong_results();
  };
  result.serial_runs = {SerialCache::key_of(rules.scenario, request.plan, rules.owns_threads), {}};
  const RunsByOrder* known = subject.serial_cache().find(result.serial_runs.key);
  if (known != nullptr) judge.likeliest_orders().reuse(*known);
  const SerialWitnesses witnesses(response.outcomes);
  // Wrong results of a weak execution cost most to prove, and say least beside others.
  std::vector<const Outcome*> weak_last;
  for (const Weakness weakness : {Weakness::None, Weakness::StaleLoads, Weakness::EarlyStores}) {
    for (const Outcome& outcome : response.outcomes) {
      if (outcome.weakness != weakness) continue;
      if (rules.reference || !witnesses.explain(outcome)) {
        weak_last.push_back(&outcome);
      } else {
        result.broke_invariant |= breaks_invariant(model, scenario, outcome);
      }
    }
  }
  judge.prepare(weak_last);
  for (const Outcome& outcome : llvm::make_pointee_range(weak_last)) {
    if (outcome.weakness != Weakness::None && outcome.ending == Ending::Completed && has_wrong_results())
      continue;
    Verdict verdict = judge.judge(outcome);
    const bool may_follow_from_reuse = verdict.ruling == Ruling::WrongResults && reuses_memory(outcome);
    if (may_follow_from_reuse && !wants_wrong_results()) continue;
    if (verdict.ruling == Ruling::Hangs && rules.owns_threads &&
        waits_for_held_task(subject, runner, scenario, outcome))
      continue;
    if (verdict.is_fault() && (rules.owns_threads || may_follow_from_reuse) &&
        verdict.ruling != Ruling::Fails) {
      TestRules more_schedules = rules;
      more_schedules.owns_threads = true;
      more_schedules.schedules = kRecheckSchedules;
      if (!recheck) recheck.emplace(more_schedules, request.plan, runner);
      const Verdict second = recheck->judge(outcome);
      if (rules.owns_threads || !second.is_fault()) verdict = second;
    }
    result.undecided |= verdict.ruling == Ruling::Undecided;
    result.fails_serially |= verdict.ruling == Ruling::CallersFault;
    if (result.fails_serially) return;
    if (verdict.ruling == Ruling::Fine) result.broke_invariant |= breaks_invariant(model, scenario, outcome);
    if (!verdict.is_fault()) continue;
    keep_simplest(result.symptoms, {kind_of(verdict, outcome), scenario, replay_of(request, outcome.choices),
                                    outcome, std::move(verdict), std::nullopt});
  }
  if (known != nullptr) {
    std::ranges::copy_if(judge.likeliest_orders().runs(),
                         std::inserter(result.serial_runs.runs, result.serial_runs.runs.end()),
                         [&](const auto& run) { return !known->contains(run.first); });
  }
  note_rules(subject, scenario, judge);
  if (recheck) note_rules(subject, scenario, *recheck);
  add_races(subject, scenario, request, judge, result);
}

void run_and_judge(const ClassUnderTest& subject, const Scenario& scenario, TestRules rules,
                   const Runner& runner, Request& request, Examination& result) {
  for (int rerun = 0;; ++rerun) {
    result.response = runner(request);
    const Response& response = result.response;
    note_kernel(request.plan, response);
    for (const Outcome& outcome : response.outcomes)
      rules.owns_threads |= shows_own_threads(scenario, outcome);
    const auto judge = [&] { judge_response(subject, scenario, request, rules, runner, result); };
    const bool has_failure =
        std::ranges::any_of(response.outcomes, is_failure, &Outcome::ending) || !response.races.empty();
    has_failure ? finish_judging(subject.explorer().budget(), judge) : judge();
    result.points = request.plan.points;
    const bool grew = add_points(result.points, response.new_points);
    if (grew) result.response.finished = result.response.exhaustive = false;
    if (!grew || result.fails_serially || request.plan.strategy == StrategyKind::Replay ||
        rerun == kMostReruns)
      return;
    request.plan.points = result.points;
    request.plan.continuation.clear();
  }
}

}  // namespace

uint64_t work_of(const Response& response) {
  const uint64_t steps_made = std::min(response.steps, response.events_made());
  return kWorkPerRequest + (kWorkPerExecution * response.executions) + response.events_made() +
         (4 * steps_made) + (4 * response.trace.events.size());
}

Runner runner_on(Worker& worker) {
  return [&worker](const Request& request) { return worker.run(request); };
}

TestRules rules_of(const ClassUnderTest& subject, const Scenario& scenario) {
  const ClassModel& model = subject.model();
  const Contract& contract = subject.contract();
  const std::vector<Step> calls = all_calls(model, scenario);
  TestRules rules;
  rules.calls_back = std::ranges::any_of(calls, [&](const Step& call) { return calls_back(model, call); });
  const bool compares =
      contract.consistency() != ConsistencyModel::Safety && !races_with_token(subject, scenario) &&
      !(rules.calls_back && (acts_in_callback(subject, scenario) || throws_in_callback(subject, calls)));
  rules.scenario = encode(model, scenario);
  if (model.has_reference) rules.reference = encode(model, scenario, Target::Reference);
  rules.quiescent = contract.consistency() == ConsistencyModel::Quiescent;
  rules.watchdogs = subject.options().watchdogs;
  rules.has_timer = model.owns_threads &&
                    std::ranges::any_of(calls, [&](const Step& call) { return sets_timer(model, call); });
  rules.objects = std::ranges::find_if(scenario.prefix,
                                       [&](const Step& step) {
                                         const Operation& operation = model.operations[step.operation];
                                         return operation.kind != OperationKind::Constructor &&
                                                operation.protocol.phase != Phase::SetUp;
                                       }) -
                  scenario.prefix.begin();
  auto index = static_cast<uint32_t>(scenario.prefix.size());
  for (const std::vector<ScenarioCall>& thread : rules.scenario.threads) {
    for (const ScenarioCall& call : thread) {
      for (const uint32_t earlier : call.after) rules.waits.emplace(index, earlier);
      ++index;
    }
  }
  rules.enabled = contract.rules();
  if (contract.uses(Rule::Batch)) rules.batches = batches_in(model, scenario);
  for (const Step& call : calls) {
    const bool is_in_thread = rules.calls.size() >= scenario.prefix.size() && rules.calls.size() < index;
    const Promise& promise = contract.of(call.operation);
    const Operation& operation = model.operations[call.operation];
    const bool is_invariant = operation.kind == OperationKind::Invariant;
    const bool is_private_state = operation.kind == OperationKind::PrivateMember;
    const bool uncompared = is_private_state || (operation.kind == OperationKind::Callbacks &&
                                                 (model.has_reference || rules.has_timer));
    rules.calls.push_back({.approximate = promise.approximate ||
                                          (promise.approximate_in_threads && is_in_thread) || uncompared ||
                                          (!compares && !is_invariant),
                           .may_fail = promise.may_fail,
                           .is_const = operation.is_const,
                           .is_invariant = is_invariant,
                           .is_private_state = is_private_state && compares && !promise.approximate,
                           .result = operation.result});
  }
  leave_out_handle_states(subject, scenario, rules);
  return rules;
}

bool shows_own_threads(const Scenario& scenario, const Outcome& outcome) {
  return outcome.threads > scenario.threads.size();
}

FindingKind kind_of(const Verdict& verdict, const Outcome& outcome) {
  switch (verdict.ruling) {
    case Ruling::Fails: return kind_of(outcome).value_or(FindingKind::Crash);
    case Ruling::Hangs: return FindingKind::Deadlock;
    case Ruling::Throws: return FindingKind::Exception;
    default: return FindingKind::NonLinearizable;
  }
}

Examination examine(const ClassUnderTest& subject, Worker& worker, const Scenario& scenario, Plan plan,
                    Teardown teardown) {
  Examination result;
  const Runner runner = [&](const Request& request) {
    const bool predicts = subject.options().strategy == Strategy::Predict && request.serial_orders.empty() &&
                          request.plan.strategy == StrategyKind::Auto;
    Response response = predicts ? predict(worker, subject.sites(), request) : worker.run(request);
    result.work += work_of(response);
    return response;
  };
  TestRules rules = rules_of(subject, scenario);
  if (teardown == Teardown::LeftOut) {
    rules.calls.resize(rules.calls.size() - rules.scenario.suffix.size() + scenario.suffix.size());
    rules.scenario.suffix.resize(scenario.suffix.size());
  }
  Request request = {.plan = std::move(plan), .scenario = rules.scenario, .serial_orders = {}};
  try {
    run_and_judge(subject, scenario, std::move(rules), runner, request, result);
  } catch (const Stopped&) {
    // What has been seen is kept.
    if (result.symptoms.empty() || in_follow_up()) throw;
    result.response.finished = result.response.exhaustive = false;
  }
  if (result.fails_serially) result.symptoms.clear();
  result.plan = std::move(request.plan);
  if (teardown == Teardown::Made) return result;
  for (const Symptom& partial : std::exchange(result.symptoms, {})) {
    if (partial.race && subject.has_reported_race(signature_of(partial))) continue;
    Examination whole = examine(subject, worker, scenario, partial.replay.plan);
    result.work += whole.work;
    for (Symptom& symptom : whole.symptoms) keep_simplest(result.symptoms, std::move(symptom));
  }
  return result;
}

Examination examine_thoroughly(const ClassUnderTest& subject, Worker& worker, const Scenario& scenario,
                               Plan plan, Teardown teardown) {
  if (plan.strategy != StrategyKind::Auto || subject.options().strategy == Strategy::Predict)
    return examine(subject, worker, scenario, std::move(plan), teardown);
  plan.strategy = StrategyKind::Dpor;
  Examination systematic = examine(subject, worker, scenario, plan, teardown);
  if (systematic.response.finished || systematic.fails_serially) return systematic;
  plan.strategy = StrategyKind::Auto;
  plan.points = systematic.points;
  Examination result;
  try {
    result = examine(subject, worker, scenario, std::move(plan), teardown);
  } catch (const Stopped&) {
    if (systematic.symptoms.empty() || in_follow_up()) throw;
    return systematic;
  }
  result.work += systematic.work;
  for (Symptom& symptom : systematic.symptoms) keep_simplest(result.symptoms, std::move(symptom));
  return result;
}

std::string signature_of(const Symptom& symptom) {
  if (symptom.race) {
    const auto [low, high] = std::minmax(symptom.race->earlier.site, symptom.race->later.site);
    return concat("race ", low, ' ', high);
  }
  if (symptom.verdict.ruling == Ruling::Hangs) {
    const std::vector<ScenarioCall> calls = calls_of(symptom.replay.scenario);
    std::set<uint32_t> stuck;
    for (size_t call = 0; call < std::min(calls.size(), symptom.outcome.calls.size()); ++call) {
      if (symptom.outcome.calls[call].status == CallStatus::Unfinished) stuck.insert(calls[call].thunk);
    }
    std::string signature = "hang";
    for (const uint32_t thunk : stuck) signature += concat(' ', thunk);
    return signature;
  }
  const bool placed = symptom.verdict.ruling == Ruling::Fails && !symptom.outcome.stack.empty();
  return concat(name_of(symptom.kind), ' ', placed ? symptom.outcome.stack.front() : kNoSite);
}

std::vector<std::string> concurrent_methods(const ClassModel& model, const Scenario& scenario) {
  std::vector<std::string> names;
  for (const std::vector<Step>& thread : scenario.threads) {
    for (const Step& call : thread) names.push_back(model.operations[call.operation].name);
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace heddle
