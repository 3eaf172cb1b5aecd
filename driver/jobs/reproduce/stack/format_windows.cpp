// Visual Studio    app.exe!lib::Log::put(int level) Line 34	C++      perhaps with "at C:\src\log.cpp(34)"
// below WinDbg           01 000000a1`b2c3d4e0 00007ff6`a1b2c3d4 app!lib::Log::put+0x1a [C:\src\log.cpp @ 34]
// std::stacktrace  1> C:\src\log.cpp(34): app!lib::Log::put+0x1A
#include <llvm/ADT/StringExtras.h>

#include "jobs/reproduce/stack/formats.h"

namespace heddle {
namespace {

using llvm::StringRef;

// The "!" between a module and a function.
size_t module_end(StringRef text) {
  const size_t at = text.find('!');
  if (at == StringRef::npos || at == 0 || at + 1 == text.size()) return StringRef::npos;
  const char next = text[at + 1];
  return llvm::isAlnum(text[at - 1]) && (llvm::isAlnum(next) || StringRef("_`?").contains(next))
             ? at
             : StringRef::npos;
}

std::optional<FrameMark> find_windows_frame(StringRef line) {
  const size_t at = module_end(line);
  if (at == StringRef::npos) return std::nullopt;
  // VS Code ends its lines with "(file:34)", and may leave the module out.
  if (line.ends_with(")") && llvm::isDigit(line.drop_back().back()) &&
      line.drop_back().rtrim("0123456789").ends_with(":"))
    return std::nullopt;
  const StringRef module = line.take_front(at);
  const StringRef rest = line.drop_front(at);
  if (module.ends_with(".apk")) return std::nullopt;  // Android names a library within it so.
  if (!module.ends_with_insensitive(".exe") && !module.ends_with_insensitive(".dll") &&
      !rest.contains("+0x") && !rest.contains("::")) {
    return std::nullopt;
  }
  size_t begin = module.find_last_of(" \t") + 1;
  if (const StringRef before = line.take_front(begin); before.ends_with("): "))
    begin = before.drop_back().rfind(' ') + 1;
  return FrameMark{begin, begin};
}

std::optional<PastedFrame> read_windows_frame(StringRef body) {
  PastedFrame frame;
  const StringRef function = body.split('!').second;
  if (function.empty() || !llvm::isDigit(function.front())) frame.function = parse_function_name(function);
  if (!read_location(body, frame)) {
    StringRef rest = function.rsplit(" Line ").second;
    frame.line = consume_number(rest).value_or(0);
  }
  return frame;
}

}  // namespace

const StackFormat kVisualStudioFormat{find_windows_frame, read_windows_frame};

}  // namespace heddle
