// What the lines around a stack, and its innermost frames, say about it.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

#include "jobs/reproduce/stack/crash_report.h"

namespace heddle {

struct Headline {
  FailureSign sign = FailureSign::Unknown;
  std::optional<StackRole> role;  // Of the stack that follows.
  std::string exception;
  int thread = -1;      // The thread whose stack follows, or else the one that failed.
  bool failed = false;  // That thread is the one that failed.

  bool says_anything() const { return sign != FailureSign::Unknown || role || failed; }
};

Headline read_headline(llvm::StringRef line);

// Also from a sanitizer's summary, and from the words that people use.
FailureSign sign_in_words(llvm::StringRef line);

// The place that a failed assertion, UBSan or a sanitizer's summary names.
std::optional<PastedFrame> frame_in_message(llvm::StringRef line);

// From the library functions at the top of the stack.
FailureSign sign_of(const PastedStack& stack);

}  // namespace heddle
