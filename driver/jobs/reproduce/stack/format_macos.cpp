// Crash reports, and backtrace_symbols on macOS:
// 1   app        0x000000010a1b2c3d lib::Log::put(int) + 52 (log.cpp:34)
#include <llvm/ADT/StringExtras.h>

#include "jobs/reproduce/stack/formats.h"

namespace heddle {
namespace {

using llvm::StringRef;

// The name of a program may hold blanks.
constexpr int kMostModuleWords = 3;
constexpr size_t kShortestAddress = 9;

StringRef consume_last_word(StringRef& text) {
  text = text.rtrim();
  const StringRef word = text.drop_front(text.find_last_of(" \t") + 1);
  text = text.drop_back(word.size());
  return word;
}

std::optional<FrameMark> find_macos_frame(StringRef line) {
  const size_t address = line.find("0x");
  if (address == StringRef::npos || address == 0 || !llvm::isSpace(line[address - 1])) return std::nullopt;
  StringRef rest = line.drop_front(address);
  if (!consume_address(rest) || line.size() - rest.size() - address < kShortestAddress) return std::nullopt;
  if (!rest.empty() && (!llvm::isSpace(rest.front()) || rest.ltrim().starts_with("-"))) return std::nullopt;
  StringRef before = line.take_front(address);
  // In prose and in gdb's "Thread 2 (Thread 0x7f..", the word before an address is one of these.
  const StringRef module = consume_last_word(before);
  if (module == "at" || module == "address" || module == "to" || module.ends_with("Thread") ||
      module.ends_with(":"))
    return std::nullopt;
  for (int words = 1; words <= kMostModuleWords; ++words) {
    StringRef word = consume_last_word(before);
    const std::optional<int> number = consume_number(word);
    if (number && word.empty()) return FrameMark{before.size(), line.size() - rest.size(), *number};
  }
  return std::nullopt;
}

std::optional<PastedFrame> read_macos_frame(StringRef body) {
  if (!body.contains(" + ") && !body.contains("[inlined]") && !body.contains("::")) return std::nullopt;
  return read_plain_frame(body);
}

}  // namespace

const StackFormat kMacosFormat{find_macos_frame, read_macos_frame};

}  // namespace heddle
