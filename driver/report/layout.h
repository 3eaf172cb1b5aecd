// Text in columns. Widths count characters, not bytes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace heddle {

inline constexpr size_t kPageWidth = 100;

using Lines = std::vector<std::string>;

size_t width_of(std::string_view text);
// One printable line of at most `width` columns; "…" stands for the rest.
std::string fit(std::string_view text, size_t width);
// The same, but it keeps the end.
std::string fit_end(std::string_view text, size_t width);
// Spaces up to that column, and at least `least` of them.
void pad_to(std::string& line, size_t column, size_t least = 0);
// Breaks at spaces and at the text's own line ends. Each line starts with `indent`.
Lines wrap(std::string_view text, std::string_view indent, size_t width = kPageWidth);

}  // namespace heddle
