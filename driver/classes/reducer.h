// Makes a failing scenario smaller, for `check` and for `minimize`. Threads and then calls go by delta
// debugging, as in Xu, Lei and Carver, "Using delta debugging to minimize stress tests for concurrent data
// structures" (ICST 2017). Beyond the paper, calls move out of the threads, threads and objects are merged,
// and values get simpler.
#pragma once

#include <functional>

#include "scenario/scenario.h"

namespace heddle {

// Of the threads' steps, in the execution that failed last.
struct Timing {
  std::vector<StepId> order;  // In which they ended.
  size_t returned = 0;
};

struct Reduction {
  // It is given only valid scenarios, in which the steps have kept their ids.
  std::function<bool(const Scenario&)> still_fails;
  std::function<bool()> should_stop = [] { return false; };
  // For a test that is too large to try each step of: only whole stretches of time are dropped or moved.
  std::function<Timing()> timing = nullptr;
  std::function<bool(const Scenario&)> needs_shorter_threads = nullptr;
};

// Leaves in `best` the last scenario that was accepted, also if a callback throws.
void reduce(const ClassModel& model, Scenario& best, const Reduction& reduction);

}  // namespace heddle
