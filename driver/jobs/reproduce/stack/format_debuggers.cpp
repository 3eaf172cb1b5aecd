// gdb         #1  0x000055d0 in lib::Log::put (this=0x7ffe, level=1) at log.cpp:34
// sanitizers  #1 0x55d0 in lib::Log::put(int) /src/log.cpp:34:19
// lldb        frame #1: 0x000055d0 app`lib::Log::put(this=0x7ffe) at log.cpp:34:19
#include <llvm/ADT/StringExtras.h>

#include "jobs/reproduce/stack/formats.h"
#include "support/text.h"

namespace heddle {
namespace {

using llvm::StringRef;

// In prose, "#12" is followed by plain words.
bool starts_like_frame(StringRef body) {
  if (consume_address(body)) return true;
  body = body.ltrim();
  const StringRef word = body.take_while(is_name_character);
  const StringRef rest = body.drop_front(word.size()).ltrim();
  if (word.empty()) return body.starts_with("<") || body.starts_with("(anonymous") || body.starts_with("~");
  PastedFrame frame;
  return rest.empty() || rest.starts_with("(") || rest.starts_with("<") || rest.contains("::") ||
         read_location(rest, frame);
}

std::optional<FrameMark> find_gdb_frame(StringRef line) {
  for (size_t at = line.find('#'); at != StringRef::npos; at = line.find('#', at + 1)) {
    StringRef rest = line.drop_front(at + 1);
    if (rest.empty() || !llvm::isDigit(rest.front())) continue;
    if (line.take_front(at).ends_with_insensitive("thread "))
      continue;  // Valgrind's and lldb's thread numbers.
    const std::optional<int> number = consume_number(rest);
    if (!number || rest.empty() || !llvm::isSpace(rest.front())) continue;
    if (!starts_like_frame(rest)) break;
    return FrameMark{at, line.size() - rest.size(), *number};
  }
  return std::nullopt;
}

std::optional<PastedFrame> read_gdb_frame(StringRef body) {
  const bool addressed = consume_address(body);
  body = body.ltrim();
  if (addressed) body.consume_front("in ");
  std::optional<PastedFrame> frame = read_plain_frame(body);
  const bool prose = !addressed && frame && frame->file.empty() && !body.contains("::") &&
                     !body.contains("+0x") && !body.contains("()") && !body.contains('=') &&
                     !body.starts_with("<");
  return prose ? std::nullopt : frame;
}

std::optional<FrameMark> find_lldb_frame(StringRef line) {
  constexpr StringRef kMark = "frame #";
  const size_t at = line.find(kMark);
  if (at == StringRef::npos) return std::nullopt;
  StringRef rest = line.drop_front(at + kMark.size());
  const std::optional<int> number = consume_number(rest);
  if (!number || !rest.consume_front(":")) return std::nullopt;
  return FrameMark{line.take_front(at).rtrim(" *").size(), line.size() - rest.size(), *number};
}

std::optional<PastedFrame> read_lldb_frame(StringRef body) {
  consume_address(body);
  body = body.ltrim();
  if (const StringRef inlined = body.split("[inlined] ").second;
      !inlined.empty() && !inlined.starts_with("[")) {
    return read_plain_frame(inlined);
  }
  const size_t module_end = body.find('`');
  if (module_end != StringRef::npos) return read_plain_frame(body.drop_front(module_end + 1));
  // Markdown ate the backquote. What is left of the module must not look like a path.
  const size_t punctuation = body.take_front(body.find_first_of(":( ")).find_last_of(".-+");
  return read_plain_frame(body.drop_front(punctuation == StringRef::npos ? 0 : punctuation + 1));
}

}  // namespace

const StackFormat kGdbFormat{find_gdb_frame, read_gdb_frame};
const StackFormat kLldbFormat{find_lldb_frame, read_lldb_frame};

}  // namespace heddle
