#include "frontend/constants.h"

#include <algorithm>
#include <cmath>

#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"

namespace heddle {
namespace {

constexpr size_t kMaxMined = 32;  // Of each kind.
// The language and its library put a message, and no value, after these.
constexpr llvm::StringRef kMessageStarts[] = {"throw", "assert",  "static_assert", "extern", "deprecated",
                                              "asm",   "__asm__", "printf",        "fprintf"};

template <class Items, class Item>
void add_mined(Items& items, const Item& item) {
  if (items.size() < kMaxMined && std::ranges::find(items, item) == items.end()) items.push_back(item);
}

void mine_number(llvm::StringRef token, Constants& constants) {
  constexpr int64_t kMaxInteger = 1 << 28;  // Beyond it are masks and hash seeds, and sums overflow.
  std::string digits = token.str();
  std::erase(digits, '\'');
  int64_t integer = 0;
  double real = 0;
  if (!llvm::StringRef(digits).rtrim("uUlLzZ").getAsInteger(0, integer)) {
    if (integer > 3 && integer < kMaxInteger) add_mined(constants.integers, integer);
  } else if (llvm::to_float(llvm::StringRef(digits).rtrim("fFlL"), real) && std::abs(real) < kMaxInteger &&
             std::abs(real) > 1e-3) {
    add_mined(constants.reals, real);
  }
}

void mine_text(llvm::StringRef token, Constants& constants) {
  constexpr size_t kMaxLength = 40;
  const llvm::StringRef text = token.drop_front().drop_back();
  if (text.empty() || text.size() > kMaxLength || text.contains('\\') || !llvm::isASCII(text)) return;
  if (token.front() == '\'') {
    add_mined(constants.characters, text.front());
  } else if (token.front() == '"' && !text.contains('/') && !text.contains("..") && text.count(' ') < 3) {
    add_mined(constants.strings, text.str());
  }
}

}  // namespace

void mine_constants(std::string_view source, Constants& constants) {
  const std::string text(source);  // The lexer stops at its NUL.
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = language.LineComment = 1;
  clang::Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
  bool in_message = false;
  bool in_directive = false;
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    if (token.isAtStartOfLine()) in_directive = token.is(clang::tok::hash);
    if (token.isOneOf(clang::tok::semi, clang::tok::l_brace, clang::tok::r_brace)) in_message = false;
    if (token.is(clang::tok::raw_identifier)) {
      if (token.getRawIdentifier() == "define") in_directive = false;
      in_message =
          in_message || (!in_directive && llvm::is_contained(kMessageStarts, token.getRawIdentifier()));
    }
    if (in_directive || !token.isLiteral()) continue;
    const llvm::StringRef spelling(token.getLiteralData(), token.getLength());
    if (token.is(clang::tok::numeric_constant)) {
      mine_number(spelling, constants);
    } else if (!in_message) {
      mine_text(spelling, constants);
    }
  }
}

}  // namespace heddle
