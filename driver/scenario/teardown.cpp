#include "scenario/teardown.h"

#include <algorithm>
#include <optional>
#include <ranges>

#include "scenario/supply.h"
#include "scenario/values.h"

namespace heddle {
namespace {

std::optional<uint32_t> first_operation(const ClassModel& model, const auto& is_wanted) {
  const auto found = std::ranges::find_if(model.operations, is_wanted);
  if (found == model.operations.end()) return std::nullopt;
  return found - model.operations.begin();
}

std::optional<Step> giving_back(const ClassModel& model, const Supply::Item& item) {
  const std::optional<uint32_t> index = first_operation(model, [&](const Operation& operation) {
    return operation.protocol.gives_back && takes(operation, item.resource);
  });
  return index ? step_on(model, *index, item) : std::nullopt;
}

std::optional<uint32_t> module_teardown(const ClassModel& model, const Scenario& scenario) {
  Phase last = Phase::Any;
  for_each_step(scenario, [&](const Step& step) {
    const Phase phase = model.operations[step.operation].protocol.phase;
    if (phase != Phase::Any) last = phase;
  });
  if (last != Phase::SetUp) return std::nullopt;
  return first_operation(model, [](const Operation& operation) {
    return operation.protocol.phase == Phase::TearDown && operation.receiver == kNoResource &&
           operation.required == 0;
  });
}

// Of a C API that has no destructor, unless the scenario calls it itself.
std::optional<uint32_t> object_teardown(const ClassModel& model, const Scenario& scenario, StepId object) {
  std::optional<uint32_t> last = first_operation(model, [](const Operation& operation) {
    return operation.protocol.phase == Phase::TearDown && operation.receiver == kObject &&
           operation.required == 0;
  });
  for_each_step(scenario, [&](const Step& step) {
    if (step.operation == last && step.receiver == object) last.reset();
  });
  return last;
}

}  // namespace

std::vector<Step> teardown_of(const ClassModel& model, const Scenario& scenario) {
  std::vector<Step> steps;
  const Supply supply(model, scenario);
  for (const Supply::Item& item : std::views::reverse(supply.items())) {
    const Supply::Item* owner = supply.find(item.owner);
    if (item.is_shared || item.is_destroyed || (owner != nullptr && owner->is_destroyed)) continue;
    if (item.resource != kObject && !item.is_ended) {
      if (std::optional<Step> step = giving_back(model, item)) steps.push_back(std::move(*step));
    }
    if (const auto last = item.resource == kObject ? object_teardown(model, scenario, item.id) : std::nullopt)
      steps.push_back({*last, item.id});
    const std::optional<uint32_t> destructor = first_operation(model, [&](const Operation& operation) {
      return operation.kind == OperationKind::Destructor && operation.receiver == item.resource &&
             !operation.protocol.fails_alone;
    });
    if (destructor) steps.push_back({*destructor, item.id});
  }
  if (const std::optional<uint32_t> operation = module_teardown(model, scenario))
    steps.push_back({*operation});
  bool has_stand_ins = model.is_stand_in;
  for_each_step(scenario,
                [&](const Step& step) { has_stand_ins |= passes_form(model, step, Form::Role::StandIn); });
  if (has_stand_ins) {
    for (const uint32_t operation : model.of_kind(OperationKind::Callbacks)) steps.push_back({operation});
  }
  StepId id = scenario.next_id();
  for (Step& step : steps) step.id = id++;
  return steps;
}

std::vector<Step> all_calls(const ClassModel& model, const Scenario& scenario) {
  std::vector<Step> teardown = teardown_of(model, scenario);
  std::vector<Step> calls;
  calls.reserve(scenario.first_call_of(scenario.threads.size()) + scenario.suffix.size() + teardown.size());
  for_each_step(scenario, [&](const Step& step) { calls.push_back(step); });
  std::ranges::move(teardown, std::back_inserter(calls));
  return calls;
}

}  // namespace heddle
