// spindump    1000  lib::Log::put(int) + 84 (log.cpp:34,5 in app + 9412) [0x10a1b2c3d]
// sample      + ! 2633 lib::Log::put(int)  (in app) + 84  [0x10a1b2c3d]  log.cpp:34
// The outermost frame comes first, and each further one is indented more.
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <utility>

#include "jobs/reproduce/stack/formats.h"
#include "jobs/reproduce/stack/headline.h"
#include "jobs/reproduce/stack/whole_reports.h"

namespace heddle {

using llvm::StringRef;

void SampleReader::read(StringRef line, size_t number) {
  if (line.contains("Thread_") || line.contains("Thread 0x")) in_thread_ = false;
  const size_t address = line.find(" [0x");
  if (address == StringRef::npos) return;
  // The count of samples is the last number that stands alone before the name.
  const size_t end = std::min(address, line.find_first_of("(<"));
  size_t column = 0;
  int samples = 0;
  StringRef body;
  for (size_t at = 0; at < end; ++at) {
    if (!llvm::isDigit(line[at]) || (at > 0 && !llvm::isSpace(line[at - 1]))) continue;
    StringRef rest = line.drop_front(at);
    const std::optional<int> count = consume_number(rest);
    if (!count || !rest.starts_with(" ")) continue;
    rest = rest.ltrim();
    if (line.size() - rest.size() < end || rest.starts_with("(anonymous"))
      std::tie(column, samples, body) = std::tuple(at, *count, rest);
  }
  if (body.empty() || !(body.contains("(in ") || body.contains(" + "))) return;
  if (!std::exchange(in_thread_, true)) {
    if (report_.stacks.empty()) report_.line = number;
    report_.stacks.push_back({StackRole::Thread, {}});
    has_branched_ = is_indented_ = false;
  } else {
    // A web page may have dropped all indentation.
    has_branched_ |= is_indented_ ? column <= column_ : column <= column_ && 2 * samples < samples_;
    is_indented_ |= column > column_;
  }
  column_ = column;
  samples_ = samples;
  if (has_branched_) return;
  PastedFrame frame;
  read_location(body, frame);
  frame.function = parse_function_name(body);
  report_.stacks.back().frames.push_back(std::move(frame));
}

std::vector<CrashReport> SampleReader::finish() {
  if (report_.stacks.empty()) return {};
  for (PastedStack& stack : report_.stacks) {
    std::ranges::reverse(stack.frames);
    stack.waits = sign_of(stack) == FailureSign::Hang;
  }
  return {std::move(report_)};
}

}  // namespace heddle
