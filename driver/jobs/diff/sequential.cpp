#include "jobs/diff/sequential.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "classes/clock_dependence.h"
#include "classes/explain.h"

namespace heddle {
namespace {

constexpr size_t kOrdersCompared = 6;
constexpr uint64_t kSerialTraceLimit = 100'000;
constexpr uint64_t kOwnThreadSchedules = 64;

// Empty if the execution says nothing of this call.
std::string fate_of(const Outcome& outcome, uint32_t index, bool approximate) {
  const CallResult& call = outcome.calls[index];
  if (call.was_stuck) return "blocks";
  if (has_ended(call)) return approximate ? "returns" : result_text(call);
  if (call.status == CallStatus::NotMade) return {};
  if (outcome.ending == Ending::Blocked) return "blocks";
  return is_failure(outcome.ending) ? "crashes" : "";
}

// Empty unless every schedule agrees.
std::string certain_fate(const std::vector<Outcome>& outcomes, uint32_t index, bool approximate) {
  const std::string fate = outcomes.empty() ? "" : fate_of(outcomes.front(), index, approximate);
  const auto agrees = [&](const Outcome& outcome) { return fate_of(outcome, index, approximate) == fate; };
  return std::ranges::all_of(outcomes, agrees) ? fate : "";
}

Sequence calls_in_order(const TestRules& rules, const SerialOrder& order) {
  const Layout layout = layout_of(rules.scenario);
  Sequence calls(rules.scenario.prefix.size());
  std::iota(calls.begin(), calls.end(), 0);
  std::vector<size_t> made(layout.size());
  for (const uint16_t thread : order) calls.push_back(layout[thread][made[thread]++]);
  while (calls.size() < rules.calls.size()) calls.push_back(static_cast<uint32_t>(calls.size()));
  return calls;
}

}  // namespace

Request serial_request(const ClassUnderTest& subject, const Scenario& scenario,
                       std::vector<SerialOrder> orders) {
  Request request = {subject.plan(0), encode(subject.model(), scenario), std::move(orders)};
  request.plan.strategy = StrategyKind::Replay;
  request.plan.executions = 1;
  request.plan.disturb = request.plan.obstruction_free = false;
  return request;
}

SerialRuns run_serially(const ClassUnderTest& subject, Worker& worker, const Scenario& scenario,
                        bool traced) {
  Request request = serial_request(subject, scenario, {});
  const SerialOrders orders(request.scenario, layout_of(request.scenario), {}, nullptr);
  SerialRuns runs;
  for (const Sequence& order : orders.all(kOrdersCompared)) runs.orders.push_back(orders.threads_of(order));
  request.serial_orders = runs.orders;
  request.plan.trace = traced;
  request.plan.trace_limit = kSerialTraceLimit;
  Response response = worker.run(request);
  runs.work = work_of(response);
  runs.trace = std::move(response.trace);
  if (std::ranges::any_of(response.outcomes,
                          [&](const Outcome& outcome) { return shows_own_threads(scenario, outcome); })) {
    request.plan.strategy = StrategyKind::Auto;
    request.plan.executions = kOwnThreadSchedules;
    request.plan.trace = false;
    request.plan.disturb = true;
    response = worker.run(request);
    runs.work += work_of(response);
  }
  if (subject.contract().uses(Rule::Clock)) {
    runs.clock_dependent = clock_dependent_calls(request.scenario, request.plan, runner_on(worker),
                                                 longest_elapsed(response.outcomes));
  }
  for (const uint32_t call : runs.clock_dependent)
    subject.contract().note(Rule::Clock, all_calls(subject.model(), scenario)[call].operation);
  runs.outcomes.resize(runs.orders.size());
  for (Outcome& outcome : response.outcomes)
    runs.outcomes.at(outcome.serial_order).push_back(std::move(outcome));
  runs.fails = std::ranges::any_of(runs.outcomes, [](const std::vector<Outcome>& outcomes) {
    return !outcomes.empty() && std::ranges::all_of(outcomes, fails_alone);
  });
  return runs;
}

std::optional<SequentialDifference> first_difference(const Both<const SerialRuns*>& runs,
                                                     const TestRules& rules, PrivateState state) {
  const std::vector<SerialOrder>& orders = runs[Version::New]->orders;
  for (size_t order = 0; order < orders.size(); ++order) {
    for (const uint32_t call : calls_in_order(rules, orders[order])) {
      SequentialDifference difference = {orders[order], call, {}};
      const bool is_compared_state = state == PrivateState::Compared && rules.calls[call].is_private_state;
      const bool approximate = (rules.calls[call].approximate && !is_compared_state) ||
                               std::ranges::any_of(runs.values, [&](const SerialRuns* of) {
                                 return std::ranges::binary_search(of->clock_dependent, call);
                               });
      for (const Version version : kVersions) {
        const std::vector<Outcome>& outcomes = runs[version]->outcomes[order];
        difference.results[version] = certain_fate(outcomes, call, approximate);
        difference.fails[version] = !outcomes.empty() && (outcomes.front().calls[call].was_stuck ||
                                                          !has_ended(outcomes.front().calls[call]));
      }
      const auto& [older, newer] = difference.results.values;
      if (older.empty() || newer.empty() || (older == newer && older == "blocks")) break;
      if (older != newer) return difference;
    }
  }
  return std::nullopt;
}

}  // namespace heddle
