#include "jobs/reproduce/stack/formats.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>

namespace heddle {
namespace {

using llvm::StringRef;

constexpr size_t kLongestPath = 1024;

bool names_source_file(StringRef path) {
  static constexpr std::array<StringRef, 19> kExtensions{"c",   "cc",  "cpp", "cxx", "c++", "h",   "hh",
                                                         "hpp", "hxx", "h++", "inl", "ipp", "tcc", "tpp",
                                                         "inc", "mm",  "s",   "cu",  "cppm"};
  const auto [folder, file] = path.rsplit('/');
  const StringRef name = file.empty() ? folder : file;
  // The standard library's headers have no extension.
  if (!name.contains('.'))
    return !file.empty() && llvm::all_of(file, [](char c) { return llvm::isAlpha(c) || c == '_'; });
  return llvm::is_contained(kExtensions, name.rsplit('.').second.lower());
}

// The path with which the text ends. Of a path with blanks, the part after the last one.
std::string trailing_path(StringRef text) {
  text = text.take_back(kLongestPath);
  const size_t before = text.find_last_of(" \t([`'\"=:,");
  std::string path = text.drop_front(before == StringRef::npos ? 0 : before + 1).str();
  std::ranges::replace(path, '\\', '/');
  return path;
}

}  // namespace

bool read_location(StringRef text, PastedFrame& frame) {
  for (size_t at = text.size(); at-- > 1;) {
    const char c = text.data()[at];
    if (c != ':' && c != '(' && c != '@') continue;
    StringRef after = text.drop_front(at + 1);
    if (c == '@') after.consume_front(" ");
    uint32_t line = 0;
    if (after.empty() || !llvm::isDigit(after.front()) || after.consumeInteger(10, line)) continue;
    if (c == ':' && after.starts_with("]")) continue;  // The prefix of a glog line.
    std::string path = trailing_path(text.take_front(at).rtrim(' '));
    if (!names_source_file(path)) continue;
    frame.file = std::move(path);
    frame.line = line;
    return true;
  }
  return false;
}

std::optional<PastedFrame> read_plain_frame(StringRef body) {
  PastedFrame frame;
  read_location(body, frame);
  body = body.ltrim();
  if (!body.starts_with("0x") && !body.starts_with("at ")) frame.function = parse_function_name(body);
  return frame;
}

bool consume_address(StringRef& text) {
  StringRef rest = text.ltrim();
  const bool marked = rest.consume_front_insensitive("0x");
  const size_t digits = rest.take_while(llvm::isHexDigit).size();
  if (digits < (marked ? 1U : 8U)) return false;
  text = rest.drop_front(digits);
  return true;
}

std::optional<int> consume_number(StringRef& text) {
  constexpr size_t kMostDigits = 6;
  const StringRef rest = text.ltrim();
  const StringRef digits = rest.take_while(llvm::isDigit);
  int number = 0;
  if (digits.size() > kMostDigits || digits.getAsInteger(10, number)) return std::nullopt;
  text = rest.drop_front(digits.size());
  return number;
}

}  // namespace heddle
