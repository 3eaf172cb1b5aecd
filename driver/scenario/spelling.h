// Patterns and values as C++ source.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "scenario/model.h"
#include "scenario/scenario.h"

namespace heddle {

// `object` is what $o stands for, and `number` what $n does.
std::string fill_holes(std::string_view pattern, const std::vector<std::string>& parts,
                       std::string_view object = "", std::string_view number = "0");
// A pattern without holes.
Pattern verbatim(std::string_view text);

// In quotes, with escapes for all but printable ASCII.
std::string string_literal(std::string_view text);

// An expression of exactly the type, in a call on `object`.
std::string value_code(const Type& type, const Value& value, uint32_t object = 0);
// The same, without the casts that initialising a variable of the type makes needless.
std::string value_initializer(const Type& type, const Value& value, uint32_t object = 0);
std::string value_display(const Type& type, const Value& value, uint32_t object = 0);

// Whether `code` holds this identifier.
bool mentions(std::string_view code, std::string_view identifier);
// Indices of the helpers that `code` needs, directly or not, in the order in which to declare them.
std::vector<size_t> helpers_needed(const ClassModel& model, std::string code);

// The #include lines for the class.
std::string include_lines(const ClassModel& model);

}  // namespace heddle
