#include "scenario/test_steps.h"

#include <algorithm>

#include "scenario/call_code.h"
#include "scenario/text.h"
#include "support/text.h"

namespace heddle {

TestSteps::Lines block(const std::string& opening, const TestSteps::Lines& body, const std::string& closing) {
  constexpr size_t kWidth = 100;
  if (body.size() == 1 && opening.size() + body[0].size() + closing.size() < kWidth)
    return {concat(opening, " ", body[0], " ", closing)};
  TestSteps::Lines lines = {opening};
  for (const std::string& line : body) lines.push_back("  " + line);
  lines.push_back(closing);
  return lines;
}

TestSteps::TestSteps(const ClassModel& model, const std::vector<Step>& calls, std::set<StepId> may_fail)
    : model_(model), may_fail_(std::move(may_fail)) {
  const std::map<StepId, std::string> names = names_in(model, calls);
  for (const Step& step : calls) {
    steps_[step.id] = &step;
    for_each_reference(model, step,
                       [&](const Reference& used) { names_[used.maker] = names.at(used.maker); });
  }
}

TestSteps::Holding TestSteps::holding_of(const Step& maker) const {
  const Operation& operation = model_.operations[maker.operation];
  if (operation.storage != Storage::Moved)
    return operation.storage == Storage::Smart ? Holding::SmartPointer : Holding::Pointer;
  const Resource::Kind kind = model_.resources[operation.makes].kind;
  const bool is_sure =
      kind == Resource::Kind::Id && operation.success.empty() && !may_fail_.contains(maker.id);
  return is_sure || kind == Resource::Kind::Pointer ? Holding::Value : Holding::SmartPointer;
}

std::string TestSteps::type_of(const Step& maker) const {
  const Operation& operation = model_.operations[maker.operation];
  const std::string& spelling = model_.resources[operation.makes].spelling;
  if (holding_of(maker) != Holding::SmartPointer)
    return holding_of(maker) == Holding::Value ? spelling : spelling + "*";
  return operation.storage == Storage::Smart ? operation.holder : concat("std::unique_ptr<", spelling, ">");
}

std::string TestSteps::declaration(const Step& step) const {
  return concat(type_of(step), " ", names_.at(step.id),
                holding_of(step) == Holding::SmartPointer ? ";" : "{};");
}

Receiver TestSteps::receiver_of(ResourceId resource, StepId id) const {
  if (resource == kNoResource) return accessor_receiver(model_);
  const std::string& name = names_.at(id);
  const std::string number = std::to_string(std::distance(names_.begin(), names_.find(id)));
  const Holding holding = holding_of(*steps_.at(id));
  if (holding == Holding::Value) return {name, "&" + name, number, model_.spelling};
  return {concat("(*", name, ")"), holding == Holding::Pointer ? name : name + ".get()", number,
          model_.spelling, name + "->"};
}

ValueContext TestSteps::context_of(const Step& step) {
  return {receiver_of(model_.operations[step.operation].receiver, step.receiver),
          [this](const Type& type, const Value& value) {
            if (type.kind == TypeKind::Resource)
              return receiver_of(type.resource, static_cast<StepId>(value.number)).object;
            std::string body;
            for (const Step& nested : value.steps) body += join(statements(nested, {}), " ") + " ";
            return concat("[&] { ", body, "}");
          }};
}

// A step is skipped if what it needs was not made.
std::string TestSteps::condition_of(const Step& step) const {
  Lines needed;
  for_each_reference(model_, step, [&](const Reference& used) {
    const Operation& maker = model_.operations[steps_.at(used.maker)->operation];
    const bool may_lack = !maker.success.empty() || may_fail_.contains(used.maker);
    if (may_lack && std::ranges::count(needed, names_.at(used.maker)) == 0)
      needed.push_back(names_.at(used.maker));
  });
  return join(needed, " && ");
}

TestSteps::Lines TestSteps::destruction(const Step& step) const {
  const Step& maker = *steps_.at(step.receiver);
  const std::string& name = names_.at(step.receiver);
  if (holding_of(maker) == Holding::SmartPointer) return {name + " = nullptr;"};
  return model_.operations[maker.operation].storage == Storage::New ? Lines{concat("delete ", name, ";")}
                                                                    : Lines();
}

TestSteps::Lines TestSteps::statements(const Step& step, Style style) {
  const Operation& operation = model_.operations[step.operation];
  if (operation.kind == OperationKind::Callbacks)
    return style.shows ? Lines{"heddle_harness::add_notes(out, heddle_harness::other_notes);"} : Lines();
  Lines lines;
  const ValueContext context = context_of(step);
  CallSite site = {.receiver = context.receiver,
                   .arguments = {},
                   .shows = style.shows,
                   .is_alone = style.is_alone ? "true" : ""};
  for (const Value& argument : step.arguments) {
    const Parameter& parameter = operation.parameters[site.arguments.size()];
    const std::string value = value_initializer(parameter.type, argument, context);
    if (parameter.type.kind == TypeKind::Resource || parameter.is_plain) {
      site.arguments.push_back({value, parameter.type.kind == TypeKind::Resource});
      continue;
    }
    site.arguments.push_back({concat("value", ++variables_)});
    lines.push_back(concat(parameter.type.spelling, " ", site.arguments.back().code, " = ", value, ";"));
  }
  const bool is_moved = keeps(step) && operation.storage == Storage::Moved;
  if (is_moved) {
    const std::string& name = names_.at(step.id);
    site.keep = holding_of(step) == Holding::Value
                    ? concat(name, " = ", operation.keep, ";")
                    : concat(name, ".reset(new ", model_.resources[operation.makes].spelling, "(std::move(",
                             operation.keep, ")));");
  }
  const CallCode code = call_code(operation, site);
  const bool is_assigned =
      keeps(step) &&
      (!is_moved || (holding_of(step) == Holding::Value && operation.keep == "result" && !style.shows));
  if (is_assigned) {
    lines.push_back(concat(style.declares ? "auto " : "", names_.at(step.id), " = ", code.expression, ";"));
  } else if (!code.then.empty() && mentions(join(code.then, " "), "result")) {
    lines.push_back(concat("auto&& result = ", code.expression, ";"));
  } else if (!code.expression.empty()) {
    const bool discards =
        operation.result != ResultKind::Void || operation.kind == OperationKind::Constructor;
    lines.push_back(concat(discards ? "(void)" : "", code.expression, ";"));
  }
  if (!is_assigned) lines.insert(lines.end(), code.then.begin(), code.then.end());
  if (operation.kind == OperationKind::Destructor)
    std::ranges::move(destruction(step), std::back_inserter(lines));
  if (const std::string condition = condition_of(step); !condition.empty() && !lines.empty())
    return block(concat("if (", condition, ") {"), lines, "}");
  return is_moved && !is_assigned && !style.shows ? block("{", lines, "}") : lines;
}

}  // namespace heddle
