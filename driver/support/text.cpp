#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>

namespace heddle {

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return llvm::join(parts, separator);
}

std::string some_of(std::vector<std::string> items) {
  constexpr size_t kListed = 6;
  if (items.size() <= kListed) return join(items, ", ");
  const size_t more = items.size() - kListed;
  items.resize(kListed);
  return concat(join(items, ", "), " and ", more, " more");
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (const llvm::StringRef part : llvm::split(text, separator)) {
    if (!part.trim().empty()) parts.push_back(part.trim().str());
  }
  return parts;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (llvm::StringRef rest = text; !rest.empty();) {
    const auto [line, after] = rest.split('\n');
    lines.emplace_back(line.rtrim('\r'));
    rest = after;
  }
  return lines;
}

std::string_view trim(std::string_view text) { return llvm::StringRef(text).trim(); }

std::string counted(uint64_t count, std::string_view noun) {
  return concat(with_commas(count), ' ', noun, count == 1 ? "" : "s");
}

std::string with_commas(uint64_t number) {
  std::string digits = std::to_string(number);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string fixed(double number, int decimals) {
  char text[64];
  std::snprintf(text, sizeof text, "%.*f", decimals, number);
  return text;
}

std::string hex(uint64_t number, int digits) {
  char text[32];
  std::snprintf(text, sizeof text, "%0*llx", digits, static_cast<unsigned long long>(number));
  return text;
}

uint64_t stable_hash(std::string_view text) { return llvm::xxh3_64bits(llvm::StringRef(text)); }

bool any_glob_matches(llvm::ArrayRef<std::string_view> patterns, std::string_view text) {
  return std::ranges::any_of(patterns,
                             [text](std::string_view pattern) { return glob_matches(pattern, text); });
}

bool is_name_character(char character) { return llvm::isAlnum(character) || character == '_'; }

bool glob_matches(std::string_view pattern, std::string_view text) {
  const size_t first = pattern.find('*');
  if (first == std::string_view::npos) return pattern == text;
  const size_t last = pattern.rfind('*');
  llvm::StringRef rest = text;
  if (!rest.consume_front(pattern.substr(0, first)) || !rest.consume_back(pattern.substr(last + 1)))
    return false;
  for (const llvm::StringRef piece : llvm::split(pattern.substr(first, last - first), '*')) {
    const size_t start = rest.find(piece);
    if (start == llvm::StringRef::npos) return false;
    rest = rest.drop_front(start + piece.size());
  }
  return true;
}

std::string nearest(std::string_view word, const std::vector<std::string>& candidates) {
  const auto best = std::ranges::min_element(candidates, {}, [&](const std::string& candidate) {
    return llvm::StringRef(word).edit_distance_insensitive(candidate);
  });
  return best == candidates.end() ? "" : *best;
}

std::string shell_quote(std::string_view word) {
  const auto plain = [](char letter) {
    return llvm::isAlnum(letter) || llvm::StringRef("_-+=/.,:@%").contains(letter);
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return std::string(word);
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

std::string printable(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    const bool control = (code < ' ' && letter != '\n' && letter != '\t') || code == 0x7f;
    if (control) {
      result += "\\x" + hex(code, 2);
    } else {
      result += letter;
    }
  }
  return llvm::json::isUTF8(result) ? result : llvm::json::fixUTF8(result);
}

}  // namespace heddle
