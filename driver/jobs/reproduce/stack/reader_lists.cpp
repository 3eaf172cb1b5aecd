// VS Code      liblog.so!lib::Log::put(lib::Log * const this, int level) (/src/log.cpp:34)
// CLion        lib::Log::put(int) log.cpp:34
// Qt Creator   1  lib::Log::put   log.cpp   34   0x55d0a1b2c3d4
// people       It crashes in `put` at log.cpp:34.
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <utility>

#include "jobs/reproduce/stack/formats.h"
#include "jobs/reproduce/stack/whole_reports.h"

namespace heddle {
namespace {

using llvm::StringRef;

constexpr size_t kMostLists = 256;
constexpr size_t kLongestFrame = 4096;

bool is_identifier(StringRef word) {
  return !word.empty() && !llvm::isDigit(word[0]) &&
         llvm::all_of(word, [](char c) { return llvm::isAlnum(c) || c == '_' || c == '~'; });
}

// Split at the blanks outside brackets, and without a module in front or punctuation round them.
std::vector<StringRef> words_in(StringRef line) {
  std::vector<StringRef> words;
  int depth = 0;
  size_t start = 0;
  for (size_t at = 0; at <= line.size(); ++at) {
    const char c = at < line.size() ? line[at] : ' ';
    if (c == '(' || (c == '<' && at > start)) ++depth;
    if ((c == ')' || c == '>') && depth > 0) --depth;
    if (!llvm::isSpace(c) || (depth > 0 && at < line.size())) continue;
    StringRef word = line.slice(std::exchange(start, at + 1), at).trim("`*,.'\"|");
    if (word.take_front(word.find_first_of(":(")).contains('!')) word = word.split('!').second;
    if (!word.empty()) words.push_back(word);
  }
  return words;
}

StringRef name_in(StringRef word) { return word.take_front(word.find_first_of("(<+")); }
bool is_qualified(StringRef word) {
  return (llvm::isAlpha(word[0]) || word[0] == '_' || word.starts_with("(anonymous")) &&
         (word.take_front(word.find('(', 1)).contains("::") || word.starts_with("_ZN"));
}
bool is_call(StringRef word) {
  return word.contains('(') && (is_qualified(word) || is_identifier(name_in(word)));
}

// Also "log.cpp, line 34", and the two in columns.
bool read_loose_location(StringRef line, PastedFrame& frame) {
  if (read_location(line, frame)) return true;
  for (size_t dot = line.find('.'); dot != StringRef::npos; dot = line.find('.', dot + 1)) {
    const StringRef extension = line.drop_front(dot + 1).take_while(llvm::isAlpha);
    StringRef rest = line.drop_front(dot + 1 + extension.size()).ltrim("`\", \t");
    rest.consume_front_insensitive("line");
    const std::optional<int> number = extension.empty() ? std::nullopt : consume_number(rest);
    if (number && (rest.empty() || !llvm::isAlpha(rest[0])) &&
        read_location((line.take_front(dot + 1) + extension + ":" + llvm::Twine(*number)).str(), frame))
      return true;
  }
  return false;
}

StringRef function_beside(const std::vector<StringRef>& words) {
  if (const auto call = std::ranges::find_if(words, is_call); call != words.end()) return *call;
  if (const auto named = std::ranges::find_if(words, is_qualified); named != words.end()) return *named;
  // Among the words of a sentence, a plain name cannot be told.
  std::vector<StringRef> names;
  std::ranges::copy_if(words, std::back_inserter(names), [](StringRef word) {
    return is_identifier(name_in(word)) && word != "at" && word != "in" && word != "line";
  });
  return names.size() == 1 ? names[0] : "";
}

std::optional<PastedFrame> read_list_frame(StringRef line, bool in_list) {
  if (line.size() > kLongestFrame || (!in_list && line.find_first_of(":.") == StringRef::npos))
    return std::nullopt;
  for (const StringRef mark :
       {": warning: ", ": error: ", ": note: ", "SUMMARY: ", ": runtime error: ", "Assertion "}) {
    if (line.contains(mark)) return std::nullopt;
  }
  PastedFrame frame;
  const bool has_place = read_loose_location(line, frame);
  if (!has_place && !in_list && !line.contains("::") && !line.contains("(Unknown Source"))
    return std::nullopt;
  std::vector<StringRef> words = words_in(line);
  if (has_place || line.contains("(Unknown Source") || line.contains(" (@")) {
    frame.function = parse_function_name(function_beside(words));
    return frame;
  }
  // Without a place, only a line that holds nothing else counts.
  std::erase_if(words, [](StringRef word) {
    return word == "at" || word == "const" || word == "Line" || word.starts_with("0x") ||
           llvm::none_of(word, llvm::isAlpha);
  });
  if (words.size() != 1 || line.find_first_of(";{=") != StringRef::npos ||
      !(is_qualified(words[0]) || (in_list && is_identifier(name_in(words[0])))))
    return std::nullopt;
  frame.function = parse_function_name(words[0]);
  return frame;
}

}  // namespace

void ListReader::read(StringRef line, size_t number) {
  if (line.trim(" \t>").empty() || reports_.size() > kMostLists) return;
  std::optional<PastedFrame> frame = read_list_frame(line, in_list_);
  if (!frame) {
    // One line between two frames may be a frame that has no name, or the source.
    in_list_ = in_list_ && ++gap_ < 2 && !line.contains("```");
    return;
  }
  if (!std::exchange(in_list_, true)) reports_.push_back({FailureSign::Unknown, "", number, {{}}});
  gap_ = 0;
  reports_.back().stacks[0].frames.push_back(std::move(*frame));
}

}  // namespace heddle
