// A test together with the trace that guides it: the paper's reduced stress test and its retained trace.
#pragma once

#include <vector>

#include "jobs/minimize/delta.h"
#include "scenario/scenario.h"

namespace heddle {

// Calls of a draft, by their index in all_calls.
struct Arrangement {
  Items prefix;
  std::vector<Items> threads;
  Items suffix;
};

struct Draft {
  Scenario scenario;
  std::vector<Footstep> footsteps;
};

Arrangement arrangement_of(const Scenario& scenario);

// The draft with only these calls, in these places, and with only their footsteps. Also left out are calls
// that lack their handle, and those on objects beyond kMaxObjects; the objects that were used last are kept.
Draft rearranged(const ClassModel& model, const Draft& draft, Arrangement arrangement);

// The calls of the threads, in the order in which they ended.
Items in_order_of_ending(const Draft& draft);

}  // namespace heddle
