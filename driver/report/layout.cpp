#include "report/layout.h"

#include <algorithm>

#include "support/text.h"

namespace heddle {
namespace {

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) != 0x80; }

// The size in bytes of the first `count` characters.
size_t bytes_in(std::string_view text, size_t count) {
  for (size_t at = 0; at < text.size(); ++at) {
    if (starts_character(text[at]) && count-- == 0) return at;
  }
  return text.size();
}

std::string one_line(std::string_view text) {
  std::string line = printable(text);
  std::ranges::replace_if(line, [](char letter) { return letter == '\n' || letter == '\t'; }, ' ');
  return line;
}

}  // namespace

size_t width_of(std::string_view text) {
  return static_cast<size_t>(std::ranges::count_if(text, starts_character));
}

std::string fit(std::string_view text, size_t width) {
  const std::string line = one_line(text);
  return width_of(line) <= width ? line
                                 : line.substr(0, bytes_in(line, std::max<size_t>(width, 1) - 1)) + "…";
}

std::string fit_end(std::string_view text, size_t width) {
  const std::string line = one_line(text);
  const size_t full = width_of(line);
  return full <= width ? line : "…" + line.substr(bytes_in(line, full - width + 1));
}

void pad_to(std::string& line, size_t column, size_t least) {
  line.append(std::max(least, column - std::min(column, width_of(line))), ' ');
}

Lines wrap(std::string_view text, std::string_view indent, size_t width) {
  Lines lines;
  const size_t room = width - width_of(indent);
  for (const std::string_view paragraph : lines_of(text)) {
    const std::string clean = one_line(paragraph);
    for (std::string_view rest = clean; !rest.empty();) {
      size_t end = bytes_in(rest, room);
      const size_t space = rest.substr(0, end + 1).rfind(' ');
      if (end < rest.size() && space != std::string_view::npos && space > 0) end = space;
      lines.push_back(concat(indent, rest.substr(0, end)));
      rest = trim(rest.substr(end));
    }
  }
  return lines;
}

}  // namespace heddle
