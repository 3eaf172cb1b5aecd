#include "scenario/supply.h"

namespace heddle {

Supply::Supply(const ClassModel& model, const Scenario& scenario, std::optional<size_t> thread)
    : numbers_(scenario.next_id()) {
  for_each_part(scenario, [&](const std::vector<Step>& part) {
    if (thread && &part != &scenario.prefix && &part != &scenario.threads[*thread]) return;
    for (const Step& step : part) add(model, step);
  });
  for_each_step(scenario, [&](const Step& step) { follow(model, step); });
}

void Supply::add(const ClassModel& model, const Step& step) {
  const Operation& operation = model.operations[step.operation];
  if (operation.makes == kNoResource) return;
  items_.push_back({step.id, operation.makes, operation.makes == kObject ? step.id : kNoStep,
                    operation.protocol.returns_same_object});
  numbers_[step.id] = static_cast<uint32_t>(items_.size());
}

void Supply::follow(const ClassModel& model, const Step& step) {
  const Operation& operation = model.operations[step.operation];
  if (find(step.id) != nullptr && operation.makes != kObject)
    items_[numbers_[step.id] - 1].owner = owner_of(step.receiver);
  for_each_reference(model, step, [&](const Reference& used) {
    if (find(used.maker) == nullptr) return;
    Item& item = items_[numbers_[used.maker] - 1];
    if (item.owner == kNoStep) item.owner = owner_of(step.receiver);
    item.is_destroyed |= operation.kind == OperationKind::Destructor ||
                         (operation.protocol.may_free_object && used.maker == step.receiver);
    item.is_ended |= item.is_destroyed || used.use == HandleUse::Ends;
  });
}

const Supply::Item* Supply::find(StepId id) const {
  return id < numbers_.size() && numbers_[id] != 0 ? &items_[numbers_[id] - 1] : nullptr;
}

StepId Supply::owner_of(StepId id) const { return find(id) == nullptr ? kNoStep : find(id)->owner; }

std::vector<StepId> Supply::usable(ResourceId resource, StepId receiver) const {
  const StepId owner = resource == kObject ? kNoStep : owner_of(receiver);
  std::vector<StepId> ids;
  for (const Item& item : items_) {
    const bool belongs = owner == kNoStep || item.owner == kNoStep || item.owner == owner;
    if (item.resource == resource && belongs && !item.is_ended) ids.push_back(item.id);
  }
  return ids;
}

}  // namespace heddle
