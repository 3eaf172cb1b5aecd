// Asks Z3 for an order of a recording's steps that reaches a goal with the fewest switches.
//
// The constraints are those of maximal causal models (Huang, Meredith and Rosu, PLDI 2014): program order,
// locks, creation and joining, wake-ups, and each read seeing the value that it saw. A trace does not say
// which reads decide a branch, so where all cannot keep their values some are let go. The order is then only
// a guess, which is safe, since nothing is reported that has not really been executed.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "analysis/steps.h"
#include "heddle/abi/protocol.h"

namespace heddle {

struct Reordering {
  std::vector<StepIndex> steps;  // From the start of the trace up to the goal.
  uint32_t changed_reads = 0;    // Reads before the goal that may see another value.
};

class OrderSolver {
 public:
  // Keeps a reference.
  explicit OrderSolver(const Recording& recording);
  ~OrderSolver();

  // None if there is no such order, or if it is not found within a fixed, deterministic amount of work.
  std::optional<Reordering> solve(const Goal& goal);

  const Steps& steps() const { return steps_; }
  // For StrategyKind::Guided, with the points of the recording.
  std::vector<Waypoint> waypoints(const std::vector<StepIndex>& steps) const;

 private:
  struct Context;

  const Recording& recording_;
  Steps steps_;
  std::unique_ptr<Context> context_;
};

}  // namespace heddle
