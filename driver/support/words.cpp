#include "support/words.h"

#include <algorithm>

#include "llvm/ADT/StringExtras.h"
#include "support/text.h"

namespace heddle {

std::vector<std::string> words_of(std::string_view identifier) {
  std::vector<std::string> words;
  for (size_t i = 0; i < identifier.size(); ++i) {
    if (!llvm::isAlpha(identifier[i])) continue;
    const bool after_letter = i > 0 && llvm::isAlpha(identifier[i - 1]);
    const bool before_lower = i + 1 < identifier.size() && llvm::isLower(identifier[i + 1]);
    if (!after_letter ||
        (llvm::isUpper(identifier[i]) && (llvm::isLower(identifier[i - 1]) || before_lower))) {
      words.emplace_back();
    }
    words.back() += llvm::toLower(identifier[i]);
  }
  return words;
}

bool has_word(std::string_view identifier, std::string_view words) {
  const std::vector<std::string> own = words_of(identifier);
  return std::ranges::any_of(split(words, ' '), [&](const std::string& wanted) {
    return std::ranges::any_of(own, [&](const std::string& word) { return glob_matches(wanted, word); });
  });
}

}  // namespace heddle
