// At every scheduling point, any runnable thread with the same probability.
#pragma once

#include "strategy/randomised.h"

namespace heddle::rt {

class RandomWalk final : public Randomised {
 public:
  using Randomised::Randomised;

  // Choose afresh at only one point in so many, and otherwise let the running thread go on.
  void set_stride(uint32_t stride) { stride_ = stride; }

  bool begin() override {
    Randomised::begin();
    if (stride_ == 1) settings.walk = this;
    return true;
  }

  ThreadId pick_thread(const Candidates& candidates) override {
    const ThreadSet& choices = choices_of(candidates);
    const Thread& current = candidates.current;
    if (has_run_too_long()) {
      settings.walk = nullptr;
      return pick_fairly(choices, current);
    }
    // Choosing to start a thread was the choice of its first operation.
    const uint32_t stride = stride_ + run.threads_alive / kThreadsPerStride;
    const bool goes_on = current.just_started || (stride > 1 && !random().one_in(stride));
    return goes_on && choices.contains(current.id) ? current.id : any_of(choices);
  }

  // The same where none stands back, as a rank from the running thread on, and without branches.
  [[gnu::always_inline]] unsigned pick_rank(uint64_t choices, bool goes_on) {
    ranks_ *= 0xd1342543de82ef95;
    return static_cast<unsigned>(__uint128_t{ranks_} * choices >> 64) & (static_cast<unsigned>(goes_on) - 1);
  }

 private:
  // Among hundreds of threads a switch finds every cache cold, so the walk takes longer strides.
  static constexpr uint32_t kThreadsPerStride = 65;

  uint32_t stride_ = 1;
  uint64_t ranks_ = random().next() | 1;  // Lehmer's generator, whose high bits are enough here.
};

}  // namespace heddle::rt
