// At every scheduling point, any runnable thread with the same probability.
#pragma once

#include "strategy/randomised.h"

namespace heddle::rt {

class RandomWalk final : public Randomised {
 public:
  using Randomised::Randomised;

  // Choose afresh at only one point in so many, and otherwise let the running thread go on.
  void set_stride(uint32_t stride) { stride_ = stride; }

  ThreadId pick_thread(const Candidates& candidates) override {
    const ThreadSet& choices = choices_of(candidates);
    const Thread& current = candidates.current;
    // Choosing to start a thread was the choice of its first operation.
    if (current.just_started && choices.contains(current.id)) return current.id;
    if (has_run_too_long()) return pick_fairly(choices, current);
    if (stride_ > 1 && choices.contains(current.id) && !random().one_in(stride_)) return current.id;
    return any_of(choices);
  }

 private:
  uint32_t stride_ = 1;
};

}  // namespace heddle::rt
