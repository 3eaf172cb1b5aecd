// A model written by hand, and random scenarios for it.
#pragma once

#include <string>
#include <vector>

#include "scenario/edit.h"
#include "scenario/order.h"
#include "scenario/parser.h"
#include "scenario/values.h"

namespace heddle {

enum BoxOperation : uint8_t { kBox, kEndBox, kPut, kDraw, kMerge, kTake, kGive, kPeek, kPunch, kWatch };
inline constexpr ResourceId kTicket = 1;

inline Type scalar(TypeKind kind, std::string spelling, ResourceId resource = kNoResource) {
  Type type;
  type.kind = kind;
  type.spelling = std::move(spelling);
  type.resource = resource;
  return type;
}

inline Operation method(const std::string& name, const std::vector<Type>& types = {}) {
  Operation made;
  made.name = name;
  made.signature = name + "()";
  made.receiver = kObject;
  made.display = "$o." + name + "($*)";
  for (const Type& type : types) made.parameters.emplace_back().type = type;
  made.required = static_cast<uint32_t>(types.size());
  return made;
}

inline ClassModel box_model() {
  const Type text = scalar(TypeKind::String, "std::string");
  const Type ticket = scalar(TypeKind::Resource, "Ticket", kTicket);
  Type size = scalar(TypeKind::Integer, "unsigned char");
  size.purpose = Purpose::Capacity;
  size.is_signed = false;
  size.bits = 8;
  Type shape = scalar(TypeKind::Built, "Shape");
  shape.forms = {{"", "Kind::Dot", {}},
                 {"", "new Line($*)", {scalar(TypeKind::Floating, "double"), text}},
                 {"", "{$*}", {scalar(TypeKind::Character, "char"), scalar(TypeKind::Bool, "bool")}},
                 {"", "nullptr", {}, 1, true}};
  Type callback = scalar(TypeKind::Built, "Callback");
  callback.forms = {{"", "[&] { $0 }", {scalar(TypeKind::Steps, "")}, 1, false, Form::Role::Calling}};
  ClassModel model;
  model.name = model.qualified_name = "Box";
  model.resources = {{Resource::Kind::Object, "Box", "Box"}, {Resource::Kind::Value, "Ticket", "Ticket"}};
  model.constants = {{1000, 64}, {2.5e-3}, {"a|b; \"c\", (d // e"}, "'"};
  model.operations = {method("Box", {size}),
                      method("~Box"),
                      method("put", {scalar(TypeKind::Integer, "int"), text}),
                      method("draw", {shape}),
                      method("merge", {scalar(TypeKind::Resource, "Box", kObject)}),
                      method("take"),
                      method("give", {ticket}),
                      method("peek", {ticket}),
                      method("punch"),
                      method("watch", {callback})};
  Operation& constructor = model.operations[kBox];
  constructor.kind = OperationKind::Constructor;
  constructor.display = "Box $o($*)";
  constructor.receiver = kNoResource;
  constructor.makes = kObject;
  model.operations[kEndBox].kind = OperationKind::Destructor;
  model.operations[kPut].required = 1;
  model.operations[kTake].makes = model.operations[kPunch].receiver = kTicket;
  model.operations[kGive].protocol.use = HandleUse::Ends;
  return model;
}

inline Scenario parse(const ClassModel& model, std::string_view text) {
  return parse_scenario(model, text, Step{kBox, kNoStep, {{1}}}, "test").scenario;
}

inline Position random_position(const Scenario& scenario, Random& random) {
  const size_t part = random.below(scenario.threads.size() + 3);
  return {part == 0 ? Position::kPrefix : part == 1 ? Position::kSuffix : part - 2, random.below(6)};
}

// It may use and wait for steps that cannot come before it.
inline std::optional<Step> any_step(const ClassModel& model, const Scenario& scenario, Random& random) {
  const ValuePool pool(model);
  const Supply supply(model, scenario);
  std::optional<Step> step = pool.random_step(random.below(model.operations.size()), supply, random);
  if (!step) return step;
  if (random.chance(0.3)) step->after.push_back(random.below(scenario.next_id() + 1));
  if (step->operation != kWatch) return step;
  for (size_t count = random.below(3); count > 0; --count) {
    if (std::optional<Step> nested = pool.random_step(random.chance(0.5) ? kPut : kPeek, supply, random))
      step->arguments[0].parts[0].steps.push_back(*nested);
  }
  return step;
}

// Valid, with a thread, and within the protocol.
inline Scenario random_scenario(const ClassModel& model, Random& random) {
  Scenario scenario = parse(model, "| put(1)");
  for (size_t edits = random.below(40); edits > 0; --edits) {
    std::optional<Step> step = any_step(model, scenario, random);
    if (!step) continue;
    Scenario longer = scenario;
    Position position = random_position(scenario, random);
    const bool counts = step->operation == kPut && position.thread != scenario.threads.size();
    for (size_t round = counts ? 1 + random.below(6) : 1; round > 0; --round, ++position.index) {
      insert_step(model, longer, position, *step);
      if (counts) step->arguments[0].number += static_cast<int64_t>(edits % 3) - 1;
    }
    if (!misuse_in(model, longer)) scenario = std::move(longer);
  }
  return scenario;
}

}  // namespace heddle
