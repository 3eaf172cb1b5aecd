// What a pasted bug report says, whichever tool printed it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/reproduce/stack/function_name.h"

namespace heddle {

// From vague to specific: a report that shows several signs takes the last of them in this list.
enum class FailureSign : uint8_t {
  Unknown,
  Hang,
  Abort,
  Crash,  // A fatal signal other than an abort.
  UndefinedBehavior,
  Race,
  MemoryError,
  Exception,
  Assertion,
};

enum class StackRole : uint8_t {
  Failing,
  Thread,       // Another thread of a dump.
  OtherAccess,  // "freed by", "previous write".
  Allocation,
  Irrelevant,  // Where a thread or a mutex was created.
};

struct PastedFrame {
  FunctionName function;  // Empty if the tool did not know it.
  std::string file;       // With forward slashes; empty if not given.
  uint32_t line = 0;

  bool operator==(const PastedFrame&) const = default;
};

struct PastedStack {
  StackRole role = StackRole::Failing;
  std::vector<PastedFrame> frames;  // Innermost first.
  bool waits = false;               // Its innermost frames wait for a lock, a condition or a thread.
};

struct CrashReport {
  FailureSign sign = FailureSign::Unknown;
  std::string exception;            // Its type, if the report names it.
  size_t line = 0;                  // Of the text, where the first stack starts.
  std::vector<PastedStack> stacks;  // The failing one first, if it is known.
};

// Every report in the text, in order. Takes linear time, and accepts any bytes.
std::vector<CrashReport> read_crash_reports(std::string_view text);

// What a text says went wrong, with or without a stack.
struct StatedFailure {
  FailureSign sign = FailureSign::Unknown;
  std::string exception;
  size_t line = 0;  // 0 if it names no failure, and lists no addresses either.
};

StatedFailure read_stated_failure(std::string_view text);

std::string_view describe(FailureSign sign);
std::string describe(FailureSign sign, const std::string& exception);

}  // namespace heddle
