// glog    @     0x55d0a1b2c3d4 lib::Log::put()
// Abseil  @     0x55d0a1b2c3d4         64  lib::Log::put()
// folly   @ 000055d0a1b2c3d4 lib::Log::put(int)      with the file and line below it
#include "jobs/reproduce/stack/formats.h"

namespace heddle {
namespace {

using llvm::StringRef;

std::optional<FrameMark> find_glog_frame(StringRef line) {
  for (size_t at = line.find("@ "); at != StringRef::npos; at = line.find("@ ", at + 1)) {
    if (line.take_front(at).ends_with("PC: ")) break;  // The stack repeats it.
    StringRef rest = line.drop_front(at + 1);
    if (consume_address(rest) && (rest.empty() || rest.starts_with(" ")))
      return FrameMark{at, line.size() - rest.size()};
  }
  return std::nullopt;
}

std::optional<PastedFrame> read_glog_frame(StringRef body) {
  body = body.ltrim();
  if (!body.consume_front("(unknown)")) body = body.ltrim("0123456789");  // The size of the frame.
  return read_plain_frame(body);
}

}  // namespace

const StackFormat kGlogFormat{find_glog_frame, read_glog_frame};

}  // namespace heddle
