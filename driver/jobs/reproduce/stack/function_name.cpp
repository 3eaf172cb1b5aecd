#include "jobs/reproduce/stack/function_name.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Regex.h>

#include <algorithm>

namespace heddle {
namespace {

using llvm::StringRef;

// The demangler recurses, and no real name of a method comes near this.
constexpr size_t kLongestMangledName = 4096;
constexpr size_t kLongestScope = 2048;

bool is_symbol_character(char c) {
  return is_name_character(c) || c == '~' || c == '$' || static_cast<unsigned char>(c) >= 0x80;
}

bool is_inline_namespace(StringRef part) {
  return part == "__1" || part == "__2" || part == "__cxx11" || part == "__ndk1" || part == "__Cr";
}

bool names_closure(StringRef part) {
  return part.starts_with("$_") || (part.consume_front("__l") && !part.empty() && llvm::isDigit(part[0]));
}

// Drops the bracketed group with which the text starts; all of it if the group never closes.
void drop_group(StringRef& text, char open, char close) {
  int depth = 0;
  size_t end = 0;
  while (end < text.size()) {
    const char c = text[end++];
    depth += static_cast<int>(c == open) - static_cast<int>(c == close);
    if (depth == 0) break;
  }
  text = text.drop_front(end);
}

class NameScanner {
 public:
  explicit NameScanner(StringRef text) : rest_(text) {}

  FunctionName scan() {
    while (!rest_.empty() && advance()) {
    }
    std::erase_if(name_.parts, is_inline_namespace);
    if (!name_.lambda && scope_.ends_with(">") && scope_.size() <= kLongestScope)
      name_.written_scope = scope_;
    return std::move(name_);
  }

 private:
  bool advance() {
    if (rest_.consume_front("(anonymous namespace)::") || rest_.consume_front("`anonymous namespace'::") ||
        rest_.consume_front("{anonymous}::") || rest_.consume_front("::")) {
      qualified_ = true;
      return true;
    }
    if (qualified_ && at_closure()) return stop_at_closure();
    switch (rest_.front()) {
      case '<': drop_group(rest_, '<', '>'); return true;
      case '[': drop_group(rest_, '[', ']'); return true;
      case '(': return parameters();
      case '>': return stray_bracket();
      case ' ':
      case '\t': return blank();
      case ',':
      case '*':
      case '&':
      case '`': rest_ = rest_.drop_front(); return true;
      default: return word();
    }
  }

  bool at_closure() const {
    return rest_.starts_with("{lambda") || rest_.starts_with("<lambda") || rest_.starts_with("'lambda") ||
           names_closure(rest_.take_while(is_symbol_character));
  }

  bool stop_at_closure() {
    name_.lambda = true;
    return false;
  }

  bool parameters() {
    const bool closure = rest_.starts_with("(__closure");
    drop_group(rest_, '(', ')');
    if (name_.parts.size() == 1 && name_.parts[0] == "decltype") return true;
    rest_.consume_front(" const");
    name_.lambda = closure || rest_.starts_with("::");
    if (closure && !name_.parts.empty()) name_.parts.pop_back();
    return false;
  }

  // Markdown ate the opening of a template argument list, so the words since then were arguments.
  bool stray_bracket() {
    if (!interrupted_.empty()) name_.parts = interrupted_;
    rest_ = rest_.drop_front();
    return true;
  }

  bool blank() {
    rest_ = rest_.ltrim();
    const StringRef next =
        rest_.take_until([](char c) { return c == ' ' || c == '\t' || c == '(' || c == '<'; });
    const bool path = next.find_first_of("/\\.") != StringRef::npos;
    return !path && next != "at" && next != "in" && next != "from" && next != "Line";
  }

  bool word() {
    const StringRef text = rest_.take_while(is_symbol_character);
    if (text.empty()) return false;
    if (!qualified_ || start_ == nullptr) start_ = text.begin();
    scope_ = StringRef(start_, text.begin() - start_);
    scope_.consume_back("::");
    rest_ = rest_.drop_front(text.size());
    if (!qualified_) {  // What came before was a return type.
      if (interrupted_.empty() && name_.parts.size() > 1) interrupted_ = name_.parts;
      name_.parts.clear();
    }
    qualified_ = false;
    name_.parts.push_back(text == "operator" ? "operator" + operator_symbol() : text.str());
    return true;
  }

  std::string operator_symbol() {
    rest_ = rest_.ltrim();
    if (rest_.consume_front("()")) return "()";
    StringRef symbol = rest_.take_while([](char c) { return StringRef("+-*/%^&|~!=<>,[]").contains(c); });
    if (!symbol.empty()) {
      rest_ = rest_.drop_front(symbol.size());
      return symbol.str();
    }
    symbol = rest_.take_until([](char c) { return c == '(' || c == '<'; });
    rest_ = rest_.drop_front(symbol.size());
    return " " + symbol.rtrim().str();
  }

  StringRef rest_;
  FunctionName name_;
  std::vector<std::string> interrupted_;
  const char* start_ = nullptr;  // Of the qualified name that is being read.
  StringRef scope_;              // From there to its last word.
  bool qualified_ = false;
};

}  // namespace

bool FunctionName::is_standard() const {
  return !empty() && (parts[0] == "std" || parts[0].starts_with("__"));
}

bool FunctionName::is_users_member() const { return parts.size() > 1 && !is_standard(); }

std::string FunctionName::text() const { return llvm::join(parts, "::") + (lambda ? "::(lambda)" : ""); }

std::string FunctionName::scope() const {
  return parts.empty() ? "" : llvm::join(parts.begin(), parts.end() - 1, "::");
}

std::string FunctionName::instance() const {
  const StringRef written = written_scope;
  const auto belongs = [](char c) { return llvm::isAlnum(c) || StringRef("_:<>,*&()- ").contains(c); };
  if (!llvm::all_of(written, belongs) || written.count('<') != written.count('>') ||
      written.count('(') != written.count(')'))
    return "";
  static const std::pair<llvm::Regex, StringRef> kRewrites[] = {
      {llvm::Regex("::(__1|__2|__cxx11|__ndk1|__Cr)::"), "::"},
      {llvm::Regex("([<, ])(class|struct|enum) "), "\\1"},
      {llvm::Regex("std::basic_string<char(, ?std::char_traits<char>, ?std::allocator<char> ?)?>"),
       "std::string"}};
  std::string text = written.str();
  for (const auto& [pattern, replacement] : kRewrites) {
    while (pattern.match(text)) text = pattern.sub(replacement, text);
  }
  return text;
}

FunctionName parse_function_name(std::string_view text) {
  const StringRef trimmed = StringRef(text).ltrim();
  if (trimmed.starts_with("_Z") || trimmed.starts_with("__Z")) {
    return NameScanner(
               llvm::demangle(trimmed.take_while(is_symbol_character).take_front(kLongestMangledName)))
        .scan();
  }
  if (trimmed.starts_with("?") && !trimmed.starts_with("?? ") && trimmed.contains('@')) {
    const std::string plain =
        llvm::demangle(trimmed.split(' ').first.split('+').first.take_front(kLongestMangledName));
    const size_t access = plain.find(": ");  // "public: "
    return NameScanner(StringRef(plain).drop_front(access == std::string::npos ? 0 : access + 2)).scan();
  }
  return NameScanner(trimmed).scan();
}

bool same_function(const FunctionName& pasted, const FunctionName& known) {
  const auto shared = static_cast<std::ptrdiff_t>(std::min(pasted.parts.size(), known.parts.size()));
  if (shared == 0 || pasted.lambda != known.lambda) return false;
  if (!std::equal(pasted.parts.rbegin(), pasted.parts.rbegin() + shared - 1, known.parts.rbegin()))
    return false;
  const StringRef outermost = pasted.parts.rbegin()[shared - 1];
  const StringRef expected = known.parts.rbegin()[shared - 1];
  // Without the backquote that Markdown eats, lldb's module name runs into the outermost namespace.
  return outermost == expected || (shared > 2 && outermost.ends_with(expected));
}

}  // namespace heddle
