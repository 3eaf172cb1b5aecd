// The families of stack formats. Each finds its own mark anywhere in a line, so log prefixes need no rules.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>

#include "jobs/reproduce/stack/crash_report.h"

namespace heddle {

inline constexpr int kUnnumbered = -1;

struct FrameMark {
  size_t begin = 0;  // What comes before is a log prefix.
  size_t body = 0;   // The function and its location follow, perhaps on further lines.
  int number = kUnnumbered;
};

struct StackFormat {
  std::optional<FrameMark> (*find)(llvm::StringRef line);
  // Takes the body with its wrapped lines joined. Nothing if it turns out to be prose.
  std::optional<PastedFrame> (*read)(llvm::StringRef body);
};

extern const StackFormat kAndroidFormat;
extern const StackFormat kLldbFormat;
extern const StackFormat kGdbFormat;  // And the sanitizers.
extern const StackFormat kValgrindFormat;
extern const StackFormat kGlogFormat;        // And Abseil and folly.
extern const StackFormat kStacktraceFormat;  // Boost and std.
extern const StackFormat kBacktraceSymbolsFormat;
extern const StackFormat kMacosFormat;
extern const StackFormat kVisualStudioFormat;  // And WinDbg and Microsoft's std::stacktrace.

// ---- What the families share

// Sets the file and line from the last "file.ext:12", "file.ext(12)" or "file.ext @ 12" in the text.
bool read_location(llvm::StringRef text, PastedFrame& frame);
// A function, and then perhaps its location.
std::optional<PastedFrame> read_plain_frame(llvm::StringRef body);

// These drop blanks and then their item from the front of the text, if it is there.
bool consume_address(llvm::StringRef& text);
std::optional<int> consume_number(llvm::StringRef& text);

}  // namespace heddle
