#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace heddle {

// Strings, characters and integers, one after the other.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  const auto append = [&text]<class Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator);
// "a, b, c, d, e, f and 3 more".
std::string some_of(std::vector<std::string> items);
// The parts, trimmed, without the empty ones.
std::vector<std::string> split(std::string_view text, char separator);
// Every line, without its LF or CRLF.
std::vector<std::string_view> lines_of(std::string_view text);
std::string_view trim(std::string_view text);

// "1 thread", "12,000 threads".
std::string counted(uint64_t count, std::string_view noun);
std::string with_commas(uint64_t number);
std::string fixed(double number, int decimals);
// Lower case, without a prefix, padded with zeros to `digits`.
std::string hex(uint64_t number, int digits = 1);

// The same on every machine and in every run.
uint64_t stable_hash(std::string_view text);

// Only `*` is special, so that operator[] and operator* name themselves.
bool glob_matches(std::string_view pattern, std::string_view text);
bool any_glob_matches(llvm::ArrayRef<std::string_view> patterns, std::string_view text);
// Whether a name of C or C++ may have it.
bool is_name_character(char character);

// The candidate that is fewest edits away; empty if there are none.
std::string nearest(std::string_view word, const std::vector<std::string>& candidates);

// One word of a POSIX shell command.
std::string shell_quote(std::string_view word);

// Valid UTF-8 in which control characters other than newline and tab are spelled out, as \x1b.
std::string printable(std::string_view text);

}  // namespace heddle
