#include "jobs/reproduce/stack/cleanup.h"

#include <llvm/ADT/StringExtras.h>

#include <array>
#include <utility>

namespace heddle {
namespace {

using llvm::StringRef;

// As pasted, and as meant.
constexpr std::array<std::pair<StringRef, StringRef>, 31> kRespellings{{
    {"&lt;", "<"},
    {"&gt;", ">"},
    {"&amp;", "&"},
    {"&quot;", "\""},
    {"&#39;", "'"},
    {"&#x27;", "'"},
    {"&nbsp;", " "},
    {"<br>", "\n"},
    {"<br/>", "\n"},
    {"<br />", "\n"},
    {"\\_", "_"},
    {"\\*", "*"},
    {"\\<", "<"},
    {"\\>", ">"},
    {"\\#", "#"},
    {"\\[", "["},
    {"\\]", "]"},
    {"\\`", "`"},
    {"\\u003c", "<"},
    {"\\u003e", ">"},
    {"\\u0026", "&"},
    {"\xC2\xA0", " "},
    {"\xE2\x80\xAF", " "},
    {"\xE2\x80\x8B", ""},
    {"\xEF\xBB\xBF", ""},
    {"\xE2\x80\x98", "'"},
    {"\xE2\x80\x99", "'"},
    {"\xE2\x80\x9C", "\""},
    {"\xE2\x80\x9D", "\""},
    {"\xE2\x80\x93", "-"},
    {"\xE2\x80\xA6", "..."},
}};

// Only in a line that holds a whole stack, since Windows paths and frame numbers look the same.
constexpr std::array<std::pair<StringRef, StringRef>, 8> kLoggerEscapes{{
    {"\\\\", "/"},
    {"\\n", "\n"},
    {"\\r", ""},
    {"\\t", " "},
    {"\\\"", "\""},
    {"\\/", "/"},
    {"#012", "\n"},
    {"#011", " "},
}};

bool is_folded_stack(StringRef line) {
  const bool windows_path =
      line.contains(":\\") && !line.contains(":\\\\") && !line.contains(":\\n") && !line.contains(":\\\"");
  return (line.count("\\n") >= 2 && !windows_path && !line.ltrim().starts_with("#")) ||
         line.count("#012") >= 2;
}

// Also as it looks once the escape character itself has been spelled out or lost.
bool drop_colour_code(StringRef& text) {
  StringRef rest = text;
  const bool escaped = rest.consume_front("\x1b") || rest.consume_front("^[") ||
                       rest.consume_front("\\u001b") || rest.consume_front("\\033") ||
                       rest.consume_front("\\x1b") || rest.consume_front("#033") ||
                       rest.consume_front("\xE2\x90\x9B") || rest.consume_front("\xEF\xBF\xBD");
  if (!rest.consume_front("[")) return false;
  const size_t length = rest.take_front(32).find_first_not_of("0123456789;");
  if (length == StringRef::npos || !(escaped ? llvm::isAlpha(rest[length]) : rest[length] == 'm'))
    return false;
  if (!escaped && (length == 0 || rest.drop_front(length).starts_with("ms]"))) return false;
  text = rest.drop_front(length + 1);
  return true;
}

// GitHub makes a link of "#12" if it has such an issue, and the link may be copied as its address.
bool restore_frame_number(StringRef& text, std::string& clean) {
  StringRef rest = text;
  const bool is_markdown = rest.consume_front("[");
  if (is_markdown) {
    const size_t label = rest.take_front(128).find("](");
    if (label == StringRef::npos) return false;
    rest = rest.drop_front(label + 2);
  }
  if (!rest.starts_with("http://") && !rest.starts_with("https://")) return false;
  const StringRef address =
      rest.take_front(256).take_until([](char c) { return llvm::isSpace(c) || c == ')'; });
  const auto [folder, number] = address.rsplit('/');
  const StringRef kind = folder.rsplit('/').second;
  if (number.empty() || !llvm::all_of(number, llvm::isDigit) ||
      (kind != "issues" && kind != "pull" && kind != "discussions"))
    return false;
  clean += '#';
  clean += number;
  text = rest.drop_front(address.size());
  if (is_markdown) text.consume_front(")");
  return true;
}

// A link to a line of a file ends in "#L34".
bool restore_line_number(StringRef& text, std::string& clean) {
  if (text.size() < 3 || !text.starts_with("#L") || !llvm::isDigit(text[2])) return false;
  clean += ':';
  text = text.drop_front(2);
  return true;
}

bool respell(StringRef& text, const auto& table, std::string& clean) {
  for (const auto& [pasted, meant] : table) {
    if (!text.consume_front(pasted)) continue;
    clean += meant;
    return true;
  }
  return false;
}

void clean_line(StringRef line, std::string& clean) {
  static const std::array<bool, 256> special = [] {
    std::array<bool, 256> table{};
    for (const unsigned char c : StringRef("\x1b^[\\&<#h\r\xC2\xE2\xEF")) table[c] = true;
    return table;
  }();
  const bool folded = is_folded_stack(line);
  clean.clear();
  while (!line.empty()) {
    const char* const begin = line.data();
    const char* const end = line.end();
    const char* plain = begin;
    for (const bool* const stops = special.data();
         plain != end && !stops[static_cast<unsigned char>(*plain)];)
      ++plain;
    clean.append(begin, plain - begin);
    line = line.drop_front(plain - begin);
    if (line.starts_with("h") && !line.starts_with("http")) {
      clean += 'h';
      line = line.drop_front();
      continue;
    }
    if (line.empty() || drop_colour_code(line) || restore_frame_number(line, clean) ||
        restore_line_number(line, clean))
      continue;
    if (folded && respell(line, kLoggerEscapes, clean)) continue;
    if (line.front() != '[' && line.front() != '#' && respell(line, kRespellings, clean)) continue;
    clean += line.front() == '\r' ? '\n' : line.front();
    line = line.drop_front();
  }
}

}  // namespace

void for_each_clean_line(StringRef text, llvm::function_ref<void(StringRef, size_t)> visit) {
  std::string clean;
  for (size_t number = 1; !text.empty(); ++number) {
    StringRef line;
    std::tie(line, text) = text.split('\n');
    clean_line(line.rtrim('\r'), clean);
    StringRef rest = clean;
    do {
      std::tie(line, rest) = rest.split('\n');
      visit(line.take_front(kLongestPastedLine).rtrim(), number);
    } while (!rest.empty());
  }
}

StringRef drop_log_prefix(StringRef line, StringRef prefix) {
  const size_t whole = line.size();
  StringRef rest = line;
  for (prefix = prefix.trim(); !prefix.empty(); prefix = prefix.ltrim()) {
    if (rest.size() != whole && rest.starts_with(" "))
      line = rest.drop_front();  // Wrapping may have kept only the outer prefix.
    rest = rest.ltrim();
    if (llvm::isDigit(prefix.front()) && !rest.empty() && llvm::isDigit(rest.front())) {
      prefix = prefix.drop_while(llvm::isDigit);
      rest = rest.drop_while(llvm::isDigit);
    } else if (rest.consume_front(prefix.take_front())) {
      prefix = prefix.drop_front();
    } else {
      return line;
    }
  }
  if (rest.size() != whole) rest.consume_front(" ");
  return rest;
}

}  // namespace heddle
