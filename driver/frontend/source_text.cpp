#include "frontend/source_text.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "clang/Basic/LangOptions.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

using Tokens = std::span<const RawToken>;

// Without its #. `tokens` starts with that.
Tokens directive_at(Tokens tokens) {
  size_t end = 1;
  while (end < tokens.size() && tokens[end].in_directive && !tokens[end].starts_directive) ++end;
  return tokens.subspan(1, end - 1);
}

// The tokens after the bracket that closes the first one. Empty if none does.
Tokens after_group(Tokens tokens, std::string_view open, std::string_view close) {
  int depth = 0;
  for (size_t index = 0; index < tokens.size(); ++index) {
    depth += static_cast<int>(tokens[index].text == open) - static_cast<int>(tokens[index].text == close);
    if (depth == 0) return tokens.subspan(index + 1);
  }
  return {};
}

class ImplementationFinder {
 public:
  std::string find(Tokens tokens) {
    for (size_t index = 0; index < tokens.size(); ++index) {
      if (tokens[index].starts_directive) follow(directive_at(tokens.subspan(index)));
      if (index > 0 && index + 1 < tokens.size() && !tokens[index].in_directive && tokens[index].is_name &&
          tokens[index + 1].text == "(")
        note_function(tokens[index - 1], tokens.subspan(index));
    }
    std::string_view best;
    size_t most = 0;
    for (const std::string_view macro : tested_) {
      const size_t count = defined_here_.contains(macro) ? 0 : functions_needing(macro);
      if (count > most) std::tie(best, most) = std::pair(macro, count);
    }
    return std::string(best);
  }

 private:
  using Macros = std::set<std::string_view>;

  void follow(Tokens directive) {
    if (directive.empty()) return;
    const std::string_view word = directive[0].text;
    if (word == "define" && directive.size() > 1 && !enclosing().contains(directive[1].text))
      defined_here_.insert(directive[1].text);
    if (word.starts_with("if")) open_.emplace_back();
    if (open_.empty()) return;
    if (word == "endif") open_.pop_back();
    if (word.starts_with("el")) open_.back().clear();
    if (word != "if" && word != "ifdef") return;
    bool negated = false;
    for (const RawToken& token : directive.subspan(1)) {
      negated |= token.text == "!";
      if (!token.is_name || token.text == "defined") continue;
      // A name with an underscore in front belongs to the compiler or the system.
      if (std::exchange(negated, false) || token.text.starts_with('_')) continue;
      open_.back().insert(token.text);
      if (std::ranges::count(tested_, token.text) == 0) tested_.push_back(token.text);
    }
  }

  Macros enclosing() const {
    Macros all;
    for (const Macros& macros : open_) all.insert(macros.begin(), macros.end());
    return all;
  }

  void note_function(const RawToken& before, Tokens tokens) {
    constexpr size_t kLongestSignature = 400;
    const bool follows_type = (before.is_name && before.text != "return" && before.text != "else") ||
                              before.text == "*" || before.text == "&" || before.text == ">";
    if (!follows_type && before.text != "::") return;
    Tokens rest = after_group(tokens.subspan(1, std::min(tokens.size() - 1, kLongestSignature)), "(", ")");
    while (!rest.empty() && rest[0].is_name) rest = rest.subspan(1);  // const, noexcept
    if (rest.empty()) return;
    if (rest[0].text == "{") definitions_[tokens[0].text].push_back(enclosing());
    if (rest[0].text == ";" && follows_type && !before.in_directive)
      declarations_[tokens[0].text].push_back(enclosing());
  }

  size_t functions_needing(std::string_view macro) const {
    const auto is_under_it = [&](const Macros& macros) { return macros.contains(macro); };
    return std::ranges::count_if(definitions_, [&](const auto& entry) {
      const auto declared = declarations_.find(entry.first);
      return declared != declarations_.end() && std::ranges::all_of(entry.second, is_under_it) &&
             !std::ranges::all_of(declared->second, is_under_it);
    });
  }

  std::vector<Macros> open_;              // For each #if, the macros that switch it on.
  std::vector<std::string_view> tested_;  // The outermost first.
  Macros defined_here_;
  std::map<std::string_view, std::vector<Macros>> declarations_;
  std::map<std::string_view, std::vector<Macros>> definitions_;
};

// `tokens` starts with the opening bracket. Empty unless only types and numbers follow, up to the closing
// one.
std::string argument_list(Tokens tokens) {
  constexpr size_t kMostTokens = 48;
  std::string text;
  int depth = 0;
  for (size_t index = 0; index < std::min(tokens.size(), kMostTokens); ++index) {
    const std::string_view token = tokens[index].text;
    const bool is_word = tokens[index].is_name || llvm::isDigit(token[0]);
    if (!is_word && token.find_first_not_of("<>:,*&()") != std::string_view::npos) break;
    if (is_word && !text.empty() && is_name_character(text.back())) text += ' ';
    if (token == "<") ++depth;
    if (token != ">" && token != ">>") {
      text += token == "," ? ", " : token;
      continue;
    }
    for (const char bracket : token) {
      text += bracket;
      if (--depth == 0) return text;
    }
  }
  return "";
}

}  // namespace

std::vector<RawToken> raw_tokens(const std::string& text) {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = language.LineComment = 1;
  clang::Lexer lexer({}, language, text.c_str(), text.c_str(), text.c_str() + text.size());
  std::vector<RawToken> tokens;
  const char* counted_to = text.c_str();
  uint32_t line = 1;
  bool in_directive = false;
  for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(clang::tok::eof);) {
    const char* const start = lexer.getBufferLocation() - token.getLength();
    line += std::count(std::exchange(counted_to, start), start, '\n');
    if (token.isAtStartOfLine()) in_directive = token.is(clang::tok::hash);
    tokens.push_back({{start, token.getLength()},
                      line,
                      token.is(clang::tok::raw_identifier),
                      in_directive && token.isAtStartOfLine(),
                      in_directive});
  }
  return tokens;
}

std::vector<IncludeLine> includes_in(const std::string& text) {
  const std::vector<RawToken> tokens = raw_tokens(text);
  std::vector<IncludeLine> lines;
  uint32_t conditions = 0;
  for (size_t index = 0; index < tokens.size(); ++index) {
    const Tokens directive =
        tokens[index].starts_directive ? directive_at(Tokens(tokens).subspan(index)) : Tokens();
    if (directive.empty()) continue;
    if (directive[0].text.starts_with("if")) ++conditions;
    if (directive[0].text == "endif" && conditions > 0) --conditions;
    if (directive[0].text != "include" || directive.size() < 2) continue;
    const std::string_view name(directive[1].text.begin(), directive.back().text.end());
    if (name.size() > 2 && (name[0] == '"' || name[0] == '<'))
      lines.push_back({std::string(name.substr(1, name.size() - 2)), name[0] == '"', conditions});
  }
  return lines;
}

std::string find_include(const IncludeLine& line, const std::string& includer,
                         const std::vector<std::string>& flags) {
  std::vector<std::string> folders;
  if (line.is_quoted) folders.push_back(parent_folder(includer));
  for (const std::string_view option : {"-iquote", "-I", "-isystem"}) {
    for (const std::string& flag : flags) {
      if (flag.starts_with(option)) folders.push_back(flag.substr(option.size()));
    }
  }
  for (const std::string& folder : folders) {
    std::string path = absolute_path(line.name, folder);
    if (std::error_code error; std::filesystem::is_regular_file(path, error)) return path;
  }
  return "";
}

std::string source_text(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path, false, false);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

std::string implementation_macro(const std::string& text) {
  return ImplementationFinder().find(raw_tokens(text));
}

std::vector<std::string> written_arguments(const std::string& text, std::string_view name) {
  if (text.find(name) == std::string::npos) return {};
  const std::vector<RawToken> tokens = raw_tokens(text);
  std::vector<std::string> lists;
  for (size_t index = 0; index + 1 < tokens.size(); ++index) {
    if (tokens[index].text != name || tokens[index + 1].text != "<") continue;
    if (std::string list = argument_list(Tokens(tokens).subspan(index + 1)); !list.empty())
      lists.push_back(std::move(list));
  }
  return lists;
}

}  // namespace heddle
