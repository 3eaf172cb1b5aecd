// What comments and annotations say about the sharing of a class.
#pragma once

#include <string_view>

#include "config/rules.h"
#include "project/facts.h"

namespace heddle {

// Whether the text has one of the row's words, in which an underscore stands for any separator.
bool has_phrase(Rule rule, std::string_view text);

// `before` is the file up to the class, and `definition` the class itself.
Claim claim_in_source(std::string_view before, std::string_view definition);

}  // namespace heddle
