#include "scenario/tokens.h"

#include <algorithm>

#include "llvm/ADT/StringExtras.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr std::string_view kOpening = "({[";
constexpr std::string_view kClosing = ")}]";

bool is_word_character(char c) { return is_name_character(c) || c == '$'; }

bool is_one_of(const Token& token, std::string_view characters) {
  return token.text.size() == 1 && characters.find(token.text[0]) != std::string_view::npos;
}

size_t token_length(std::string_view text) {
  size_t end = 1;
  if (text[0] == '"' || text[0] == '\'') {
    while (end < text.size() && text[end] != text[0]) end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
  }
  for (const std::string_view whole : {"::", "||", "->", "$o", "∥"}) {
    if (text.starts_with(whole)) return whole.size();
  }
  if (text[0] == '$') return std::min(text.find_first_not_of("0123456789", 1), text.size());
  const bool number = llvm::isDigit(text[0]) || (text[0] == '-' && text.size() > 1 && llvm::isDigit(text[1]));
  if (!number && !is_word_character(text[0])) return 1;
  const auto continues = [&](char c) {
    return number && (c == '.' || ((c == '-' || c == '+') && text[end - 1] == 'e'));
  };
  while (end < text.size() && (is_word_character(text[end]) || continues(text[end]))) ++end;
  return end;
}

// Of the space or the comment with which the text starts.
size_t gap_length(std::string_view text) {
  if (text.starts_with("//") || text[0] == '#') return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  for (const std::string_view space : {"\uFEFF", "\u00A0"}) {
    if (text.starts_with(space)) return space.size();
  }
  return llvm::isSpace(text[0]) ? 1 : 0;
}

class Tokenizer {
 public:
  std::vector<Token> run(std::string_view text) {
    while (!text.empty()) {
      const size_t gap = gap_length(text);
      const std::string_view piece = text.substr(0, gap > 0 ? gap : token_length(text));
      if (gap == 0) add({std::string(piece), line_, column_});
      for (const char character : piece) {
        line_ += character == '\n' ? 1 : 0;
        column_ = character == '\n' ? 1 : column_ + 1;
      }
      text.remove_prefix(piece.size());
    }
    return std::move(tokens_);
  }

 private:
  std::string_view before(size_t index, size_t distance) const {
    return index >= distance ? std::string_view(tokens_[index - distance].text) : "";
  }

  bool starts_statement(const Token& token) const {
    if (tokens_.empty() || tokens_.back().line == token.line || ended_header_) return false;
    const bool may_end = tokens_.back().is_word() || is_one_of(tokens_.back(), ")}]");
    return may_end && token.is_word() && (open_.empty() || tokens_[open_.back()] == "{");
  }

  void add(Token token) {
    if (starts_statement(token)) tokens_.push_back({";", token.line, token.column});
    ended_header_ = false;
    if (token == "::") {
      if (!tokens_.empty() && tokens_.back().is_word()) tokens_.pop_back();
      return;
    }
    if (token == "->") token.text = ".";
    if (token == "∥" || token == "||") token.text = "|";
    if (is_one_of(token, kOpening)) open_.push_back(tokens_.size());
    const bool closes = is_one_of(token, kClosing) && !open_.empty();
    tokens_.push_back(std::move(token));
    if (closes) close();
  }

  void close() {
    const size_t start = open_.back();
    open_.pop_back();
    if (tokens_[start] != "(") return;
    const std::string_view word = before(start, 1);
    ended_header_ = (word == "for" || word == "after" || word == "repeat") && before(start, 2) != ".";
    if (word == "]" && before(start, 2) == "&") tokens_.resize(start);
  }

  std::vector<Token> tokens_;
  std::vector<size_t> open_;  // Brackets.
  uint32_t line_ = 1;
  uint32_t column_ = 1;
  bool ended_header_ = false;  // What follows belongs to it, even on the next line.
};

}  // namespace

bool Token::is_word() const { return !text.empty() && is_word_character(text[0]); }

std::vector<Token> tokens_of(std::string_view text) { return Tokenizer().run(text); }

void check_brackets(Tokens tokens, size_t deepest) {
  std::vector<const Token*> open;
  for (const Token& token : tokens) {
    if (is_one_of(token, kOpening)) open.push_back(&token);
    if (open.size() > deepest)
      throw Mistake{token, concat("brackets may be nested at most ", deepest, " deep")};
    if (!is_one_of(token, kClosing)) continue;
    if (open.empty() || kOpening.find(open.back()->text) != kClosing.find(token.text))
      throw Mistake{token, concat("'", token.text, "' closes nothing")};
    open.pop_back();
  }
  if (!open.empty()) throw Mistake{*open.back(), concat("'", open.back()->text, "' is never closed")};
}

Tokens until(Tokens tokens, std::string_view stop) {
  int depth = 0;
  size_t end = 0;
  for (; end < tokens.size() && (depth > 0 || tokens[end] != stop); ++end) {
    if (is_one_of(tokens[end], kOpening)) ++depth;
    if (is_one_of(tokens[end], kClosing) && --depth < 0) break;
  }
  return tokens.first(end);
}

std::vector<Tokens> split_at(Tokens tokens, std::string_view separator) {
  std::vector<Tokens> pieces;
  while (true) {
    const Tokens piece = pieces.emplace_back(until(tokens, separator));
    if (piece.size() == tokens.size()) return pieces;
    tokens = tokens.subspan(piece.size() + 1);
  }
}

std::string written(Tokens tokens) {
  std::string text;
  for (const Token& token : tokens) {
    if (token.is_word() && !text.empty() && is_word_character(text.back())) text += ' ';
    text += token == "," || token == ";" ? token.text + " " : token.text;
  }
  return printable(text);
}

std::optional<std::string> unquoted(std::string_view token, char quote) {
  if (token.size() < 2 || token.front() != quote || token.back() != quote) return std::nullopt;
  std::string text;
  for (llvm::StringRef rest = token.substr(1, token.size() - 2); !rest.empty();) {
    const bool escape = rest.consume_front("\\");
    if (rest.empty()) return std::nullopt;
    const llvm::StringRef octal = rest.take_front(3).take_while([](char c) { return c >= '0' && c <= '7'; });
    unsigned code = 0;
    if (escape && !octal.getAsInteger(8, code)) {
      text += static_cast<char>(code);
      rest = rest.drop_front(octal.size());
      continue;
    }
    const size_t named = escape ? llvm::StringRef("ntr").find(rest[0]) : llvm::StringRef::npos;
    text += named == llvm::StringRef::npos ? rest[0] : "\n\t\r"[named];
    rest = rest.drop_front();
  }
  return text;
}

}  // namespace heddle
