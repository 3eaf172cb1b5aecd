// Steps that repeat. A scenario holds each round as steps of its own, so that any of them can be judged,
// dropped or moved; people read and write loops.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scenario/scenario.h"

namespace heddle {

struct Loop {
  size_t first = 0;        // The index of its first call.
  std::vector<Step> body;  // Of the first round, with Value::stride.
  size_t rounds = 1;       // With 1 it is a single step.

  std::string header() const;  // `for (int i = 0; i < 3; ++i)`.
};

// Covers calls[begin, end), where `calls` is all_calls. A step that another refers to stands alone.
std::vector<Loop> loops_in(const ClassModel& model, const std::vector<Step>& calls, size_t begin, size_t end);

// As count_calls, but those of a loop count once.
size_t count_written_calls(const ClassModel& model, const Scenario& scenario);

}  // namespace heddle
