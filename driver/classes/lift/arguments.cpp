#include "classes/lift/arguments.h"

#include <algorithm>
#include <utility>

#include "scenario/spelling.h"
#include "support/text.h"

namespace heddle {
namespace {

Value of_number(int64_t number) { return {number, 0, {}, {}}; }

bool is_whole_number(const RecordedValue& recorded) {
  return recorded.kind == ShapeKind::Signed || recorded.kind == ShapeKind::Unsigned ||
         recorded.kind == ShapeKind::Enumeration;
}

bool is_wrapper(const RecordedValue& recorded) {
  return recorded.kind == ShapeKind::Pointer || recorded.kind == ShapeKind::Optional;
}

// An enumerator, or one of the few lengths that a harness offers.
bool is_named_by(const Form& form, const RecordedValue& recorded) {
  if (!form.parts.empty() || !is_whole_number(recorded)) return false;
  if (recorded.text.empty()) return form.display == std::to_string(recorded.number);
  return form.display == recorded.text || form.display.ends_with("::" + recorded.text);
}

}  // namespace

uint64_t identity_of(const RecordedValue& recorded) {
  return recorded.kind == ShapeKind::Pointer ? recorded.number : recorded.address;
}

ArgumentDecoder::ArgumentDecoder(const ClassModel& model, MakerOf maker_of)
    : model_(model), pool_(model), maker_of_(std::move(maker_of)) {}

void ArgumentDecoder::note_constructor(const std::string& class_name, const RecordedCall& call) {
  constructors_[call.receiver][class_name] = &call;
}

std::optional<DecodedArguments> ArgumentDecoder::decode(const Operation& operation,
                                                        std::span<const RecordedValue> arguments) {
  DecodedArguments decoded;
  size_t next = 0;
  for (const Parameter& parameter : operation.parameters) {
    if (next >= arguments.size()) break;
    const RecordedValue& recorded = arguments[next];
    next += parameter.fills;
    std::optional<Value> value =
        parameter.is_output ? plain_value(parameter.type) : decode_value(parameter.type, recorded);
    if (!value && parameter.type.kind == TypeKind::Resource) return std::nullopt;
    if (!value)
      decoded.generated.push_back(parameter.name.empty() ? parameter.type.spelling : parameter.name);
    decoded.values.push_back(value ? std::move(*value) : generate(parameter.type, recorded));
  }
  if (decoded.values.size() < operation.parameters.size()) return std::nullopt;
  return decoded;
}

std::optional<Value> ArgumentDecoder::decode_value(const Type& type, const RecordedValue& recorded) {
  switch (type.kind) {
    case TypeKind::Built: return decode_built(type, recorded);
    case TypeKind::Resource:
      if (const std::optional<StepId> maker = maker_of_(type.resource, recorded)) return of_number(*maker);
      break;
    case TypeKind::Steps: break;
    case TypeKind::Floating:
      if (recorded.kind == ShapeKind::Floating) return Value{0, recorded.real, {}, {}};
      if (is_whole_number(recorded)) return Value{0, static_cast<double>(recorded.number), {}, {}};
      break;
    case TypeKind::String:
      if (recorded.kind != ShapeKind::Text || recorded.text.find('\0') != std::string::npos) break;
      return Value{0, 0, recorded.text, {}};
    default:
      if (is_whole_number(recorded)) return of_number(recorded.number);
  }
  return std::nullopt;
}

std::optional<Value> ArgumentDecoder::decode_built(const Type& type, const RecordedValue& recorded) {
  const bool is_empty = is_wrapper(recorded) && recorded.parts.empty();
  const bool has_parts = recorded.kind == ShapeKind::Record || recorded.kind == ShapeKind::Range;
  const auto shared = std::ranges::find(type.forms, Form::Role::Shared, &Form::role);
  const auto prepares_it = [&](const Operation& one) {
    return one.protocol.prepares == shared->parts.front().resource;
  };
  if (shared != type.forms.end() && !is_empty && std::ranges::any_of(model_.operations, prepares_it))
    return decode_form(type, shared - type.forms.begin(), {&recorded, 1});
  for (size_t index = 0; index < type.forms.size(); ++index) {
    const Form& form = type.forms[index];
    if (form.weight == 0) continue;
    const auto number = static_cast<int64_t>(index);
    if (is_empty ? form.is_null : is_named_by(form, recorded)) return of_number(number);
    if (is_empty || form.is_null) continue;
    if (form.role == Form::Role::Item)
      return Value{number, 0, {}, {of_number(number_of(identity_of(recorded)))}};
    if (form.parts.size() == 1) {
      if (auto value = decode_form(type, index, {&recorded, 1})) return value;
    }
    if (has_parts && form.parts.size() == recorded.parts.size()) {
      if (auto value = decode_form(type, index, recorded.parts)) return value;
    }
  }
  if (is_empty) return std::nullopt;
  return is_wrapper(recorded) ? decode_built(type, recorded.parts.front())
                              : decode_constructed(type, recorded.address);
}

std::optional<Value> ArgumentDecoder::decode_constructed(const Type& type, uint64_t address) {
  const auto known = constructors_.find(address);
  if (known == constructors_.end()) return std::nullopt;
  // Out of the map for now, since a copy's source may have been built from the copy's address.
  auto node = constructors_.extract(known);
  std::optional<Value> fullest;
  for (const auto& [name, call] : node.mapped()) {
    for (size_t index = 0; index < type.forms.size(); ++index) {
      const size_t count = type.forms[index].parts.size();
      if (!mentions(type.forms[index].display, name) || count > call->arguments.size()) continue;
      if ((fullest && fullest->parts.size() >= count) || (count == 0 && !call->arguments.empty())) continue;
      if (auto value = decode_form(type, index, std::span(call->arguments).first(count))) fullest = value;
    }
    const bool may_be_copy = call->arguments.size() == 1 && call->arguments[0].size == call->receiver_size;
    if (!fullest && may_be_copy) fullest = decode_constructed(type, call->arguments[0].address);
  }
  constructors_.insert(std::move(node));
  return fullest;
}

std::optional<Value> ArgumentDecoder::decode_form(const Type& type, size_t form,
                                                  std::span<const RecordedValue> parts) {
  Value value = of_number(static_cast<int64_t>(form));
  for (size_t index = 0; index < parts.size(); ++index) {
    std::optional<Value> part = decode_value(type.forms[form].parts[index], parts[index]);
    if (!part) return std::nullopt;
    value.parts.push_back(std::move(*part));
  }
  return value;
}

// What was passed twice gets the same value twice.
Value ArgumentDecoder::generate(const Type& type, const RecordedValue& recorded) {
  Random random(number_of(identity_of(recorded)));
  const std::optional<Value> value = pool_.random_value(type, {}, kNoStep, random);
  return !value || (type.kind == TypeKind::Built && type.forms[value->number].is_null) ? plain_value(type)
                                                                                       : *value;
}

int64_t ArgumentDecoder::number_of(uint64_t address) {
  return numbers_.try_emplace(address, std::ssize(numbers_) + 1).first->second;
}

}  // namespace heddle
