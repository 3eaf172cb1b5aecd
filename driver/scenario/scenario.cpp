#include "scenario/scenario.h"

#include <algorithm>
#include <utility>

namespace heddle {
namespace {

HandleUse use_of(const ClassModel& model, const Operation& operation, ResourceId resource) {
  if (operation.kind == OperationKind::Destructor) return HandleUse::Ends;
  if (resource == kObject) return HandleUse::Shares;
  const HandleUse use = operation.protocol.use;
  return model.resources[resource].kind == Resource::Kind::Struct ? std::max(use, HandleUse::Owns) : use;
}

// These serve constant steps and others. `visit` also gets the field that holds the maker.
void visit_references(const ClassModel& model, auto& step, const auto& visit);

void visit_references(const ClassModel& model, const Operation& operation, const Type& type, auto& value,
                      const auto& visit) {
  if (type.kind == TypeKind::Resource) {
    visit(
        Reference{type.resource, static_cast<StepId>(value.number), use_of(model, operation, type.resource)},
        value.number);
  }
  for (size_t i = 0; i < value.parts.size(); ++i)
    visit_references(model, operation, type.forms[value.number].parts[i], value.parts[i], visit);
  for (auto& step : value.steps) visit_references(model, step, visit);
}

void visit_references(const ClassModel& model, auto& step, const auto& visit) {
  const Operation& operation = model.operations[step.operation];
  if (operation.receiver != kNoResource)
    visit(Reference{operation.receiver, step.receiver, use_of(model, operation, operation.receiver)},
          step.receiver);
  for (size_t i = 0; i < step.arguments.size(); ++i)
    visit_references(model, operation, operation.parameters[i].type, step.arguments[i], visit);
}

void visit_values(const Type& type, const Value& value,
                  const std::function<void(const Type&, const Value&)>& visit) {
  visit(type, value);
  for (size_t i = 0; i < value.parts.size(); ++i)
    visit_values(type.forms[value.number].parts[i], value.parts[i], visit);
}

}  // namespace

size_t Scenario::first_call_of(size_t thread) const {
  size_t index = prefix.size();
  for (size_t i = 0; i < thread; ++i) index += threads[i].size();
  return index;
}

StepId Scenario::next_id() const {
  StepId last = kNoStep;
  for_each_step(*this, [&](const Step& step) { last = std::max(last, step.id); });
  return last + 1;
}

StepId Scenario::append(std::vector<Step>& part, Step step) {
  step.id = next_id();
  return part.emplace_back(std::move(step)).id;
}

size_t count_calls(const ClassModel& model, const Scenario& scenario) {
  return scenario.concurrent_calls() + std::ranges::count_if(scenario.prefix, [&](const Step& step) {
           return model.operations[step.operation].kind != OperationKind::Constructor;
         });
}

size_t count_objects(const ClassModel& model, const Scenario& scenario) {
  size_t count = 0;
  for_each_step(scenario, [&](const Step& step) {
    count += model.operations[step.operation].constructs_object() ? 1 : 0;
  });
  return count;
}

void for_each_reference(const ClassModel& model, const Step& step,
                        const std::function<void(const Reference&)>& visit) {
  visit_references(model, step, [&](const Reference& reference, const auto&) { visit(reference); });
}

void rebind(const ClassModel& model, Step& step, const std::function<StepId(const Reference&)>& replacement) {
  visit_references(model, step,
                   [&](const Reference& reference, auto& maker) { maker = replacement(reference); });
}

void for_each_value(const ClassModel& model, const Step& step,
                    const std::function<void(const Type&, const Value&)>& visit) {
  for (size_t i = 0; i < step.arguments.size(); ++i)
    visit_values(model.operations[step.operation].parameters[i].type, step.arguments[i], visit);
}

bool passes_form(const ClassModel& model, const Step& step, Form::Role role) {
  bool found = false;
  for_each_value(model, step, [&](const Type& type, const Value& value) {
    found |= type.kind == TypeKind::Built && type.forms[value.number].role == role;
  });
  return found;
}

}  // namespace heddle
