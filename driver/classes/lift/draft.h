// A test together with the trace that guides it: the paper's reduced stress test and its retained trace.
#pragma once

#include <vector>

#include "heddle/abi/protocol.h"
#include "scenario/scenario.h"

namespace heddle {

struct Draft {
  Scenario scenario;
  // Each track is the id of a step, so they serve every edit of the scenario. Some steps may be gone.
  std::vector<PastStep> past_steps;
};

// Those of the threads' steps, with the indices of their calls for tracks.
std::vector<PastStep> past_steps_by_call(const Draft& draft);

// The steps of the threads, in the order in which they ended.
std::vector<StepId> in_order_of_ending(const Draft& draft);

}  // namespace heddle
