// Boost.Stacktrace, std::stacktrace   1# lib::Log::put(int) at /src/log.cpp:34
// backtrace_symbols                   ./app(_ZN3lib3Log3putEi+0x1a) [0x55d0a1b2c3d4]
#include <llvm/ADT/StringExtras.h>

#include "jobs/reproduce/stack/formats.h"

namespace heddle {
namespace {

using llvm::StringRef;

std::optional<FrameMark> find_stacktrace_frame(StringRef line) {
  const size_t at = line.find("# ");
  if (at == StringRef::npos) return std::nullopt;
  const StringRef before = line.take_front(at).rtrim("0123456789");
  StringRef digits = line.slice(before.size(), at);
  const std::optional<int> number = consume_number(digits);
  if (!number || (!before.empty() && llvm::isAlpha(before.back()))) return std::nullopt;
  return FrameMark{before.size(), at + 1, *number};
}

std::optional<FrameMark> find_backtrace_frame(StringRef line) {
  const size_t offset = line.find("+0x");
  if (offset == StringRef::npos) return std::nullopt;
  StringRef rest = line.drop_front(offset + 1);
  if (!consume_address(rest) || !rest.consume_front(")") || !rest.ltrim().starts_with("["))
    return std::nullopt;
  // The name may have been demangled, so its own brackets are passed over.
  int depth = 1;
  for (size_t at = offset; at-- > 0;) {
    depth += static_cast<int>(line[at] == ')') - static_cast<int>(line[at] == '(');
    if (depth == 0) return FrameMark{line.take_front(at).rfind(' ') + 1, at + 1};
  }
  return std::nullopt;
}

// The start of such a frame, when a line break has cut off its end.
std::optional<FrameMark> find_whole_or_cut_backtrace_frame(StringRef line) {
  if (const std::optional<FrameMark> mark = find_backtrace_frame(line)) return mark;
  const size_t at = line.find("(_Z");
  if (at == StringRef::npos) return std::nullopt;
  return FrameMark{line.take_front(at).rfind(' ') + 1, at + 1};
}

}  // namespace

const StackFormat kStacktraceFormat{find_stacktrace_frame, read_plain_frame};
const StackFormat kBacktraceSymbolsFormat{find_whole_or_cut_backtrace_frame, read_plain_frame};

}  // namespace heddle
