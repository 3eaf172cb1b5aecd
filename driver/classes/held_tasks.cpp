#include "classes/held_tasks.h"

#include <algorithm>

#include "scenario/edit.h"
#include "scenario/encoding.h"
#include "scenario/order.h"
#include "scenario/values.h"

namespace heddle {
namespace {

constexpr uint64_t kSchedulesOfHeldTask = 32;

// The calls that have ended, in that order, but those that hand over a task last. Nothing if there are none.
std::optional<Scenario> with_tasks_last(const ClassModel& model, const Scenario& scenario,
                                        const Outcome& outcome) {
  std::vector<std::tuple<bool, uint32_t, const Step*>> ended;
  size_t index = 0;
  for_each_step(scenario, [&](const Step& step) {
    const CallResult& call = outcome.calls[index++];
    const bool is_task = model.operations[step.operation].kind == OperationKind::Method &&
                         (passes_form(model, step, Form::Role::StandIn) || calls_back(model, step));
    if (call.status == CallStatus::Returned) ended.emplace_back(is_task, call.end, &step);
  });
  std::ranges::sort(ended);
  if (ended.empty() || !std::get<0>(ended.back())) return std::nullopt;
  Scenario reordered;
  for (const auto& [is_task, end, step] : ended) reordered.prefix.emplace_back(*step).after.clear();
  repair(model, reordered);
  return reordered;
}

// The threads' calls start in turn. True if the first one has that status under every schedule.
bool always_ends_as(CallStatus status, const ClassUnderTest& subject, const Runner& runner,
                    const Scenario& scenario) {
  Request request = {subject.plan(0), encode(subject.model(), scenario), {{}}};
  request.scenario.suffix.clear();
  request.plan.strategy = StrategyKind::Auto;
  request.plan.executions = kSchedulesOfHeldTask;
  for (size_t thread = 0; thread < scenario.threads.size(); ++thread)
    request.serial_orders.front().push_back(static_cast<uint16_t>(thread));
  const Response response = runner(request);
  return !response.outcomes.empty() && std::ranges::all_of(response.outcomes, [&](const Outcome& outcome) {
    return outcome.calls[scenario.prefix.size()].status == status;
  });
}

bool is_held(const ClassUnderTest& subject, const Runner& runner, Scenario scenario, Step waiter) {
  const ClassModel& model = subject.model();
  waiter.after.clear();
  scenario.threads = {{waiter}};
  if (flaw_of(model, scenario) || !always_ends_as(CallStatus::Unfinished, subject, runner, scenario))
    return false;
  // After a shutdown nothing releases the task, and then it has been lost.
  const Supply supply(model, scenario);
  for (const uint32_t method : model.methods()) {
    if (model.operations[method].receiver != kObject) continue;
    for (const StepId object : supply.usable(kObject)) {
      for (const Step& call : plain_steps(model, method, supply, object, 2)) {
        Scenario released = scenario;
        released.append(released.threads.emplace_back(), call);
        if (always_ends_as(CallStatus::Returned, subject, runner, released)) return true;
      }
    }
  }
  return false;
}

}  // namespace

bool waits_for_held_task(const ClassUnderTest& subject, const Runner& runner, const Scenario& scenario,
                         const Outcome& outcome) {
  const std::optional<Scenario> reordered = subject.contract().uses(Rule::HeldTask)
                                                ? with_tasks_last(subject.model(), scenario, outcome)
                                                : std::nullopt;
  std::vector<Step> waiters;
  size_t index = 0;
  for_each_step(scenario, [&](const Step& step) {
    if (outcome.calls[index++].status == CallStatus::Unfinished) waiters.push_back(step);
  });
  if (!reordered || waiters.empty() || !std::ranges::all_of(waiters, [&](const Step& waiter) {
        return is_held(subject, runner, *reordered, waiter);
      }))
    return false;
  for (const Step& waiter : waiters) subject.contract().note(Rule::HeldTask, waiter.operation);
  return true;
}

}  // namespace heddle
