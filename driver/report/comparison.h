// How a passing execution relates to a failing one of the same program.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "explore/explorer.h"

namespace heddle {

// All numbers are indices into the events of one of the two traces.
struct ComparedEvents {
  static constexpr uint32_t kNoCounterpart = UINT32_MAX;

  // The first event that the other does not make at that point, or the end of the trace. None if the two do
  // not differ, or do so in a part that was not recorded.
  std::optional<uint64_t> first_difference;
  // For each event, the same operation of the same thread in the other.
  std::vector<uint32_t> counterparts;
};

struct Comparison {
  ComparedEvents failing;
  ComparedEvents passing;
};

Comparison compare_executions(const Execution& failing, const Execution& passing);

}  // namespace heddle
