// The pasted failure, in terms of the code at hand.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "frontend/frontend.h"
#include "jobs/reproduce/code_index.h"

namespace heddle {

// How well a path agrees with a pasted one.
struct Agreement {
  size_t depth = 0;       // Pasted frames, from the outermost, that it has with the same lines.
  bool complete = false;  // It has every pasted function, in order.
  size_t same_lines = 0;
  size_t other_lines = 0;     // Frames at another line than the pasted one...
  size_t doubtful_lines = 0;  // ...although the function does have code at that one.
};

// One pasted stack, from the point of failure out to the public method.
struct TargetStack {
  CodePath path;                     // Line 0 is any line.
  std::vector<uint32_t> operations;  // What that method can be. Empty if the stack shows none.

  Agreement compare(const CodePath& actual, const CodeIndex& code) const;
};

struct FailureTarget {
  FailureSign sign = FailureSign::Unknown;
  std::string exception;
  std::vector<TargetStack> stacks;  // One; of a hang, one for each thread that is in the class.
  std::optional<TargetStack> other_access;
  std::vector<uint32_t> allocating;  // Operations that made the misused block.
  bool drifted = false;              // Some pasted line holds no code of its function.
  size_t line = 0;                   // Of the pasted text.

  bool is_hang() const { return sign == FailureSign::Hang; }
};

// The first report that has frames in the code, preferring one that says what went wrong.
std::optional<FailureTarget> find_target(const std::vector<CrashReport>& reports, const CodeIndex& code,
                                         const ClassModel& model);

// What was understood, as pairs of a label and a text.
std::vector<std::pair<std::string, std::string>> describe(const FailureTarget& target, const CodeIndex& code,
                                                          const ClassModel& model);

}  // namespace heddle
