// At every scheduling point, any runnable thread with the same probability.
#pragma once

#include "strategy/randomised.h"

namespace heddle::rt {

class RandomWalk final : public Randomised {
 public:
  using Randomised::Randomised;

  // Choose afresh at only one point in so many, and otherwise let the running thread go on.
  void set_stride(uint32_t stride) { stride_ = stride; }

  StrategyNeeds needs() override { return {.picker = this, .walk = stride_ == 1 ? &ranks_ : nullptr}; }

  ThreadId pick_thread(const Candidates& candidates) override {
    const ThreadSet& choices = choices_of(candidates);
    const Thread& current = candidates.current;
    if (has_run_too_long()) return pick_fairly(choices, current);
    // Choosing to start a thread was the choice of its first operation.
    const uint32_t stride = stride_ + run.threads_alive / kThreadsPerStride;
    const bool goes_on = current.just_started || (stride > 1 && !random().one_in(stride));
    return goes_on && choices.contains(current.id) ? current.id : any_of(choices);
  }

 private:
  // Among hundreds of threads a switch finds every cache cold, so the walk takes longer strides.
  static constexpr uint32_t kThreadsPerStride = 65;

  uint32_t stride_ = 1;
  RankSource ranks_{random().next()};
};

}  // namespace heddle::rt
