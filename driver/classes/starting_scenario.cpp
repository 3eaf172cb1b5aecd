#include "classes/starting_scenario.h"

#include <algorithm>

#include "scenario/values.h"

namespace heddle {
namespace {

constexpr size_t kStructsOfAnObject = 3;

void add_structs(const ClassModel& model, uint32_t preparer, StepId object, Scenario& scenario) {
  const ResourceId resource = model.operations[preparer].protocol.prepares;
  const auto maker = std::ranges::find(model.operations, resource, &Operation::makes);
  for (size_t count = 0; count < kStructsOfAnObject && maker != model.operations.end(); ++count) {
    const StepId id =
        scenario.append(scenario.prefix, {static_cast<uint32_t>(maker - model.operations.begin())});
    if (std::optional<Step> step = step_on(model, preparer, {id, resource, object}))
      scenario.append(scenario.prefix, *step);
  }
}

}  // namespace

Scenario starting_scenario(const ClassModel& model, const std::vector<Step>& constructors) {
  Scenario scenario;
  std::vector<StepId> objects = {kNoStep};
  for (const Step& constructor : constructors)
    objects.push_back(scenario.append(scenario.prefix, constructor));
  for (const StepId object : objects) {
    const ResourceId receiver = object == kNoStep ? kNoResource : kObject;
    bool is_set_up = false;
    for (const uint32_t method : model.methods()) {
      const Operation& operation = model.operations[method];
      if (operation.receiver != receiver) continue;
      if (operation.protocol.prepares != kNoResource) add_structs(model, method, object, scenario);
      if (operation.protocol.phase != Phase::SetUp || is_set_up) continue;
      for (const Step& step : plain_steps(model, method, Supply(model, scenario), object, 1)) {
        const auto place = static_cast<ptrdiff_t>(constructors.size());
        scenario.append(scenario.prefix, step);
        // Before the structs, which may need it.
        std::rotate(scenario.prefix.begin() + place, scenario.prefix.end() - 1, scenario.prefix.end());
        is_set_up = true;
      }
    }
  }
  return scenario;
}

}  // namespace heddle
