// What a failure's message says about its fault: the message without the values of one execution.
#pragma once

#include <string>
#include <string_view>

#include "config/finding_kind.h"

namespace heddle {

// Empty for a kind that is told by its places alone.
std::string manner_of(FindingKind kind, std::string_view message);

// Free text without its numbers, its addresses and what it quotes.
std::string without_values(std::string_view text);

// The last line of a program's output, likewise.
std::string last_words(std::string_view output);

// "std::out_of_range", from the message of an escaped exception or the result of a call that threw.
std::string thrown_type(std::string_view text);

}  // namespace heddle
