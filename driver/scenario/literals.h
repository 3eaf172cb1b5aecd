// Numbers, characters and strings in a scenario that someone has typed.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "scenario/scenario.h"
#include "scenario/tokens.h"

namespace heddle {

// The variables of the loops that are running.
using Counters = std::map<std::string, int64_t>;

// Numbers and counters, with + - * / % and parentheses.
std::optional<int64_t> evaluate(Tokens text, const Counters& counters);

// For the kinds before TypeKind::Built.
std::optional<Value> parse_literal(const Type& type, Tokens text, const Counters& counters);

}  // namespace heddle
