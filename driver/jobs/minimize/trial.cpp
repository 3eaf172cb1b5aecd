#include "jobs/minimize/trial.h"

#include <algorithm>
#include <utility>

#include "classes/lift/past_steps.h"
#include "report/describe.h"

namespace heddle {
namespace {

// In calls, over all executions.
constexpr double kEasyJudgement = 60'000;
constexpr uint64_t kBriefSearch = 30'000;
constexpr double kMostEasyOrders = 700;
constexpr size_t kMostCallsBesideOwnThreads = 32;
constexpr uint64_t kFewestExecutions = 4;
constexpr uint64_t kMostExecutions = 400;
constexpr size_t kMostSuspects = 4;
constexpr int kMostPointRounds = 4;

size_t size_of(const Scenario& scenario) {
  return scenario.first_call_of(scenario.threads.size()) + scenario.suffix.size();
}

ptrdiff_t count_unfinished(const Outcome& outcome) {
  return std::ranges::count(outcome.calls, CallStatus::Unfinished, &CallResult::status);
}

// What an execution would show, if serial orders turn out not to.
std::vector<Symptom> suspects_in(const Scenario& scenario, const Request& request, const Response& response) {
  std::vector<Symptom> suspects;
  for (const Outcome& outcome : response.outcomes) {
    const auto suspect = [&](FindingKind kind, Verdict verdict) {
      suspects.push_back(
          {kind, scenario, replay_of(request, outcome.choices), outcome, std::move(verdict), {}});
    };
    if (outcome.ending == Ending::Blocked) suspect(FindingKind::Deadlock, {Ruling::Hangs});
    if (is_failure(outcome.ending)) suspect(kind_of({Ruling::Fails}, outcome), {Ruling::Fails});
    Verdict throws = {Ruling::Throws};
    for (uint32_t call = 0; call < outcome.calls.size(); ++call) {
      if (outcome.calls[call].status == CallStatus::Threw) throws.blamed.push_back(call);
    }
    if (!throws.blamed.empty()) suspect(FindingKind::Exception, std::move(throws));
  }
  for (const Race& race : response.races) {
    suspects.push_back({FindingKind::DataRace, scenario, replay_of(request, race.choices), {}, {}, race});
  }
  return suspects;
}

// By when the calls began, and by when they ended; thread after thread if there is no outcome to tell.
std::vector<SerialOrder> likely_orders(const Symptom& symptom) {
  const Scenario& scenario = symptom.scenario;
  std::vector<SerialOrder> orders;
  for (const auto moment : {&CallResult::begin, &CallResult::end}) {
    std::vector<std::pair<uint32_t, uint16_t>> turns;
    for (size_t thread = 0; thread < scenario.threads.size(); ++thread) {
      for (size_t call = scenario.first_call_of(thread); call < scenario.first_call_of(thread + 1); ++call) {
        const bool was_made = !symptom.race && symptom.outcome.calls[call].status != CallStatus::NotMade;
        turns.emplace_back(was_made ? symptom.outcome.calls[call].*moment : UINT32_MAX, thread);
      }
    }
    std::ranges::sort(turns);
    SerialOrder& order = orders.emplace_back();
    for (const auto& turn : turns) order.push_back(turn.second);
  }
  return orders;
}

}  // namespace

bool is_easily_judged(const Scenario& scenario, bool owns_threads) {
  if (owns_threads && size_of(scenario) > kMostCallsBesideOwnThreads) return false;
  double orders = 1;
  double calls = 0;
  for (const std::vector<Step>& thread : scenario.threads) {
    for (size_t own = 1; own <= thread.size() && orders <= kMostEasyOrders; ++own) {
      orders = orders * ++calls / static_cast<double>(own);
    }
  }
  // However long the prefix, two calls against two have to be possible.
  constexpr double kFewOrders = 6;
  return orders <=
         std::clamp(kEasyJudgement / static_cast<double>(size_of(scenario)), kFewOrders, kMostEasyOrders);
}

Plan Trials::plan_for(const Draft& draft) {
  Plan plan = subject_.plan(++plans_);
  plan.executions = std::clamp(kBriefSearch / size_of(draft.scenario), kFewestExecutions, kMostExecutions);
  plan.event_limit = std::max<uint64_t>(plan.event_limit, 5000 * size_of(draft.scenario));
  plan.strategy = steering_ == Steering::Guided ? StrategyKind::Retrace : StrategyKind::Auto;
  if (steering_ == Steering::Guided) plan.past_steps = past_steps_by_call(draft);
  return plan;
}

std::optional<Symptom> Trials::attempt(const Draft& draft, const Wanted& wanted) {
  if (draft.scenario.threads.empty() || !subject_.contract().keeps_roles(draft.scenario)) return std::nullopt;
  subject_.explorer().budget().count_tests();
  std::optional<Symptom> symptom = is_easily_judged(draft.scenario, owns_threads_)
                                       ? attempt_small(draft, wanted)
                                       : attempt_large(draft, wanted);
  successes_ += symptom ? 1 : 0;
  return symptom;
}

std::optional<Symptom> Trials::attempt_small(const Draft& draft, const Wanted& wanted) {
  Worker& worker = subject_.explorer().worker();
  for (const bool is_first : {true, false}) {
    Plan plan = plan_for(draft);
    if (is_first) plan.executions = 1;
    if (!is_first) plan.strategy = StrategyKind::Auto;
    Examination examination = examine_thoroughly(subject_, worker, draft.scenario, std::move(plan));
    subject_.learn_points(examination.points);
    if (examination.fails_serially) break;
    const auto symptom = std::ranges::find_if(examination.symptoms, wanted);
    if (symptom == examination.symptoms.end()) continue;
    at_once_ += is_first ? 1 : 0;
    return std::move(*symptom);
  }
  return std::nullopt;
}

std::optional<Symptom> Trials::attempt_large(const Draft& draft, const Wanted& wanted) {
  Request request = {.plan = {}, .scenario = encode(subject_.model(), draft.scenario), .serial_orders = {}};
  for (int round = 0; round < kMostPointRounds; ++round) {
    request.plan = plan_for(draft);
    if (round == 0) request.plan.executions = 1;
    const Response response = subject_.explorer().run(request);
    const bool lacked_points = subject_.learn_points(response.new_points);
    size_t suspects = 0;
    for (Symptom& symptom : suspects_in(draft.scenario, request, response)) {
      if (!wanted(symptom) || ++suspects > kMostSuspects || !passes_serially(symptom)) continue;
      at_once_ += round == 0 ? 1 : 0;
      return std::move(symptom);
    }
    if (round > 0 && !lacked_points) break;
  }
  return std::nullopt;
}

bool Trials::passes_serially(const Symptom& symptom) {
  Request request = replay_of(symptom.replay, {});
  request.serial_orders = likely_orders(symptom);
  const std::vector<Outcome> serial = subject_.explorer().run(request).outcomes;
  if (std::ranges::any_of(serial, is_failure, &Outcome::ending)) return false;
  if (symptom.verdict.ruling == Ruling::Hangs) {
    return std::ranges::all_of(serial, [&](const Outcome& one) {
      return count_unfinished(one) < count_unfinished(symptom.outcome);
    });
  }
  return symptom.verdict.ruling != Ruling::Throws ||
         std::ranges::any_of(symptom.verdict.blamed, [&](uint32_t call) {
           return std::ranges::all_of(
               serial, [&](const Outcome& one) { return one.calls[call].status == CallStatus::Returned; });
         });
}

Draft Trials::draft_of(const Symptom& symptom) {
  Draft draft = {
      symptom.scenario,
      past_steps_of_calls(trace_steps(subject_.explorer().worker(), symptom.replay), subject_.sites())};
  const std::vector<Step> calls = all_calls(subject_.model(), symptom.scenario);
  for (PastStep& step : draft.past_steps) step.track = calls[step.track].id;
  return draft;
}

}  // namespace heddle
