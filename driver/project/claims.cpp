#include "project/claims.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "config/rules.h"
#include "support/text.h"
#include "support/words.h"

namespace heddle {
namespace {

bool is_comment(llvm::StringRef line) {
  return line.starts_with("//") || line.starts_with("/*") || line.starts_with("*");
}

// The comment that ends just above the class, and the one with which it opens.
std::string comments_of(llvm::StringRef before, llvm::StringRef definition) {
  std::string text;
  before = before.rsplit('\n').first;
  while (!before.empty()) {
    const size_t start = before.rfind('\n') + 1;
    if (!is_comment(before.substr(start).trim())) break;
    text.insert(0, before.substr(start).str() + ' ');
    before = before.take_front(start).drop_back(start > 0 ? 1 : 0);
  }
  text += ". ";
  for (llvm::StringRef rest = definition.split('\n').second; is_comment(rest.ltrim(" \t"));
       rest = rest.split('\n').second)
    text += rest.split('\n').first.str() + ' ';
  return text;
}

// Where the first of the row's phrases is in words that have spaces around them.
size_t place_of_phrase(Rule rule, const std::string& words) {
  size_t first = std::string::npos;
  for (const std::string& phrase : split(row_of(rule).words, ' '))
    first = std::min(first, words.find(concat(' ', join(words_of(phrase), " "), ' ')));
  return first;
}

}  // namespace

bool has_phrase(Rule rule, std::string_view text) {
  return place_of_phrase(rule, concat(' ', join(words_of(text), " "), ' ')) != std::string::npos;
}

Claim claim_in_source(std::string_view before, std::string_view definition) {
  Claim claim = Claim::None;
  for (const std::string& sentence : split(comments_of(before, definition), '.')) {
    const std::string words = concat(' ', join(words_of(sentence), " "), ' ');
    const size_t safe = place_of_phrase(Rule::SharedComment, words);
    const size_t unsafe =
        std::min(place_of_phrase(Rule::UnsafeComment, words), place_of_phrase(Rule::UnsharedComment, words));
    // "Safe for concurrent use without external synchronization" denies the denial.
    const bool is_negated = has_word(words.substr(0, std::min(safe, unsafe)), "not no never without non t");
    if (safe < unsafe && !is_negated && (unsafe == std::string::npos || !has_word(words, "but")))
      return Claim::Safe;
    if (safe < unsafe || (unsafe < safe && !is_negated)) claim = Claim::Unsafe;
  }
  if (claim != Claim::None) return claim;
  // The macros of Clang's thread-safety analysis are empty for most builds.
  const bool is_annotated =
      llvm::any_of(split(row_of(Rule::SharedAnnotation).words, ' '), [&](const std::string& word) {
        return definition.find(llvm::StringRef(word).upper() + '(') != std::string::npos;
      });
  return is_annotated ? Claim::Annotated : Claim::None;
}

}  // namespace heddle
