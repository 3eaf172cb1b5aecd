// ==12==    at 0x10A2F4: lib::Log::put(int) (log.cpp:34)
// ==12==    by 0x10A3B1: main (in /src/app)
#include "jobs/reproduce/stack/formats.h"

namespace heddle {
namespace {

std::optional<FrameMark> find_valgrind_frame(llvm::StringRef line) {
  const size_t address = line.find(" 0x");
  if (address == llvm::StringRef::npos) return std::nullopt;
  const llvm::StringRef before = line.take_front(address);
  const bool innermost = before.ends_with("at");
  if (!innermost && !before.ends_with("by")) return std::nullopt;
  llvm::StringRef rest = line.drop_front(address);
  if (!consume_address(rest) || !rest.consume_front(":")) return std::nullopt;
  return FrameMark{address - 2, line.size() - rest.size(), innermost ? 0 : kUnnumbered};
}

}  // namespace

const StackFormat kValgrindFormat{find_valgrind_frame, read_plain_frame};

}  // namespace heddle
