// Tombstones, logcat and ANR traces:
// #01 pc 000121c4  /data/app/lib/arm64/libapp.so (offset 0x4000) (lib::Log::put(int)+84) (BuildId: 01ab)
#include "jobs/reproduce/stack/formats.h"

namespace heddle {
namespace {

using llvm::StringRef;

std::optional<FrameMark> find_android_frame(StringRef line) {
  for (size_t at = line.find('#'); at != StringRef::npos; at = line.find('#', at + 1)) {
    StringRef rest = line.drop_front(at + 1);
    const std::optional<int> number = consume_number(rest);
    rest = rest.ltrim();
    if (number && rest.consume_front("pc ") && consume_address(rest))
      return FrameMark{at, line.size() - rest.size(), *number};
  }
  return std::nullopt;
}

std::optional<PastedFrame> read_android_frame(StringRef body) {
  PastedFrame frame;
  read_location(body, frame);  // ndk-stack puts it below.
  for (StringRef rest = body.split(" (").second; !rest.empty(); rest = rest.split(" (").second) {
    if (rest.starts_with("offset ") || rest.starts_with("BuildId") || rest.starts_with("deleted)")) continue;
    frame.function = parse_function_name(rest);
    break;
  }
  return frame;
}

}  // namespace

const StackFormat kAndroidFormat{find_android_frame, read_android_frame};

}  // namespace heddle
