// The words of a scenario that someone has typed.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

struct Token {
  std::string text;
  uint32_t line = 1;
  uint32_t column = 1;

  bool is_word() const;
  bool operator==(std::string_view other) const { return text == other; }
};

using Tokens = std::span<const Token>;

// Thrown for text that cannot be read.
struct Mistake {
  Token place;
  std::string message;
};

// Without comments, the parameters of a lambda, and qualifiers: `Frozen` and `bank::Status::Frozen` both name
// `Status::Frozen`. The end of a line that ends a statement becomes a semicolon.
std::vector<Token> tokens_of(std::string_view text);
// Throws Mistake unless the brackets pair up, and are nested at most so deep.
void check_brackets(Tokens tokens, size_t deepest);

// The tokens up to the first `stop` outside brackets, or up to a closing bracket without a partner.
Tokens until(Tokens tokens, std::string_view stop);
std::vector<Tokens> split_at(Tokens tokens, std::string_view separator);
std::string written(Tokens tokens);

// The characters of a literal in these quotes.
std::optional<std::string> unquoted(std::string_view token, char quote);

}  // namespace heddle
