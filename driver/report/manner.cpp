#include "report/manner.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "support/text.h"

namespace heddle {
namespace {

// Whether the first access to meet a bad pointer reads or writes is chance, as are sizes and offsets.
std::string bad_access_manner(llvm::StringRef message) {
  if (message.starts_with("null pointer")) return "null pointer";
  if (message.ends_with("invalid pointer")) return "invalid pointer";
  return message.split(':').first.split(" of a block").first.str();
}

// What follows a colon in what() is most often a key or a path.
std::string exception_manner(llvm::StringRef message) {
  const std::string text = without_values(message.split(": ").second.split(": ").first);
  return text.empty() ? thrown_type(message) : concat(thrown_type(message), ": ", text);
}

}  // namespace

std::string manner_of(FindingKind kind, std::string_view message) {
  switch (kind) {
    case FindingKind::Crash:
    case FindingKind::MemoryError: return bad_access_manner(message);
    case FindingKind::Assertion:
      if (!message.starts_with("assertion failed: ")) return without_values(message);
      // Source text, which a formatter may space differently.
      return join(split(message, ' '), "");
    case FindingKind::Exception: return exception_manner(message);
    case FindingKind::Misuse:
    case FindingKind::Exit: return std::string(message);
    default: return "";
  }
}

std::string without_values(std::string_view text) {
  std::vector<std::string> words;
  bool quoted = false;
  int kept_in_a_row = 0;
  for (const std::string& word : split(text, ' ')) {
    const bool was_quoted = quoted;
    quoted ^= std::ranges::count(word, '"') % 2 != 0;
    const bool is_value = word.find_first_of("0123456789\"/") != std::string::npos ||
                          (word.starts_with('\'') && std::ranges::count(word, '\'') == 2);
    // In "size != 2" the number is source text, and in "3 != 2" it is not.
    const bool is_bound =
        kept_in_a_row >= 2 && llvm::is_contained({"==", "!=", "<", "<=", ">", ">="}, words.back());
    const bool keeps = !was_quoted && (!is_value || is_bound);
    kept_in_a_row = keeps ? kept_in_a_row + 1 : 0;
    if (keeps) words.push_back(word);
  }
  return join(words, " ");
}

std::string last_words(std::string_view output) {
  const std::vector<std::string_view> lines = lines_of(trim(output));
  return lines.empty() ? "" : without_values(lines.back());
}

std::string thrown_type(std::string_view text) {
  return llvm::StringRef(text.substr(0, text.find_first_of(" ,"))).rtrim(':').str();
}

}  // namespace heddle
