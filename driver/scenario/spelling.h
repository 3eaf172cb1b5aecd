// Patterns and values as C++ source.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "scenario/model.h"
#include "scenario/scenario.h"

namespace heddle {

// What the holes other than a pattern's parts stand for. By default they stay holes.
struct Receiver {
  std::string object = "$o";
  std::string address = "$p";
  std::string number = "$n";
  std::string class_name = "$c";
  std::string arrow = {};  // If not empty, it stands for `$o.`.
};

std::string fill_holes(std::string_view pattern, const std::vector<std::string>& parts,
                       const Receiver& receiver = {});
// A pattern without holes.
Pattern verbatim(std::string_view text);

// In quotes, with escapes for all but printable ASCII.
std::string string_literal(std::string_view text);

// Where a value stands.
struct ValueContext {
  Receiver receiver = {};
  std::function<std::string(const Type&, const Value&)> refer = nullptr;  // Writes a Resource, or Steps.
};

// An expression of exactly the type.
std::string value_code(const Type& type, const Value& value, const ValueContext& context = {});
// The same, without the casts that initialising a variable of the type makes needless.
std::string value_initializer(const Type& type, const Value& value, const ValueContext& context);
std::string value_display(const Type& type, const Value& value, const ValueContext& context);

// Whether `code` holds this identifier.
bool mentions(std::string_view code, std::string_view identifier);
// Indices of the helpers that `code` needs, directly or not, in the order in which to declare them.
std::vector<size_t> helpers_needed(const ClassModel& model, std::string code);

// The #include lines for the class.
std::string include_lines(const ClassModel& model);

}  // namespace heddle
