#include "classes/crossing.h"

#include <functional>

#include "scenario/edit.h"

namespace heddle {
namespace {

void for_each_nested_step(std::vector<Value>& values, const std::function<void(Step&)>& visit) {
  for (Value& value : values) {
    for (Step& step : value.steps) visit(step);
    for_each_nested_step(value.parts, visit);
  }
}

}  // namespace

std::optional<Scenario> with_crossed_callbacks(const ClassModel& model, const Scenario& state,
                                               const Step& call) {
  if (count_objects(model, state) != 1 || model.is_singleton) return std::nullopt;
  const StepId offset = state.next_id();
  const auto twin_of = [&](const Reference& used) {
    return used.maker > offset ? used.maker - offset : used.maker + offset;
  };
  const auto copy_of = [&](Step step) {
    step.id += offset;
    rebind(model, step, twin_of);
    return step;
  };
  Scenario test;
  for (Step step : state.prefix) {
    for_each_nested_step(step.arguments, [&](Step& nested) { rebind(model, nested, twin_of); });
    test.prefix.insert(test.prefix.end(), {step, copy_of(step)});
  }
  for (const Step& step : {call, copy_of(call)}) test.append(test.threads.emplace_back(), step);
  repair(model, test);
  return test;
}

}  // namespace heddle
