// A trace as the scheduler sees it, and the part of it that matters to a goal.
#pragma once

#include <optional>
#include <vector>

#include "analysis/recording.h"

namespace heddle {

using StepIndex = uint32_t;
inline constexpr StepIndex kNoTraceStep = UINT32_MAX;

// The events from one scheduling point to the next, which no other thread can come between.
struct TraceStep {
  EventIndex first;
  EventIndex end;
  ThreadId thread;
  StepIndex previous;  // Of the same thread.
};

class Steps {
 public:
  explicit Steps(Events events);

  size_t size() const { return steps_.size(); }
  const TraceStep& operator[](StepIndex step) const { return steps_[step]; }
  StepIndex of(EventIndex event) const { return step_of_[event]; }

 private:
  std::vector<TraceStep> steps_;
  std::vector<StepIndex> step_of_;
};

// The steps before `start` keep their recorded order. Of the others, only those in `blocks` may run.
struct Slice {
  StepIndex start = 0;
  // Each is a run of one thread's steps that nothing is gained by interrupting. A thread's are in order.
  std::vector<std::vector<StepIndex>> blocks;
};

// What the goal's events depend on, back to the last moment at which all of them were still open. None if
// that is too much to solve quickly.
std::optional<Slice> slice_for(const Goal& goal, const Recording& recording, const Steps& steps);

}  // namespace heddle
