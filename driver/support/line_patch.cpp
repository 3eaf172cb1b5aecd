#include "support/line_patch.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "support/text.h"

namespace heddle {
namespace {

// With their endings, which a patch must keep.
std::vector<std::string_view> whole_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

std::string marked(char mark, std::string_view line) {
  return concat(mark, line, line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
}

std::string quoted_path(const std::string& path) {
  if (path.find_first_of(" \t\n\"\\") == std::string::npos) return path;
  std::string text = "\"";
  for (const char character : path) {
    if (character == '"' || character == '\\' || character == '\n') text += '\\';
    text += character == '\n' ? 'n' : character;
  }
  return text + '"';
}

}  // namespace

std::string line_patch(const std::string& path, std::string_view before, std::string_view after) {
  const std::vector<std::string_view> old_lines = whole_lines(before);
  const std::vector<std::string_view> new_lines = whole_lines(after);
  const auto differs = [&](size_t line) {
    return line < old_lines.size() && old_lines[line] != new_lines[line];
  };
  std::string text = concat("--- ", quoted_path("a/" + path), "\n+++ ", quoted_path("b/" + path), '\n');
  // A hunk has one line of context on each side.
  for (size_t line = 0; line < old_lines.size(); ++line) {
    if (!differs(line)) continue;
    const size_t first = line - (line > 0 ? 1 : 0);
    while (differs(line + 1) || differs(line + 2) || differs(line + 3)) ++line;
    const size_t end = std::min(line + 2, old_lines.size());
    text += concat("@@ -", first + 1, ',', end - first, " +", first + 1, ',', end - first, " @@\n");
    std::string added;
    for (size_t at = first; at < end; ++at) {
      text += marked(differs(at) ? '-' : ' ', old_lines[at]);
      if (differs(at)) added += marked('+', new_lines[at]);
      if (!differs(at + 1)) text += std::exchange(added, "");
    }
  }
  return text;
}

}  // namespace heddle
