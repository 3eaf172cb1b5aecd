// Finds a loop that makes no event and can never end: its thread keeps coming back to the same registers and
// the same stack.
#pragma once

#include <cstdint>

#include "base/arch/x86_64/machine.h"

namespace heddle::rt {

class LoopSampler {
 public:
  static constexpr uint32_t kSamples = 64;

  void restart() { *this = {}; }
  // The running thread, as a timer has interrupted it.
  void add(const Interrupted& thread);
  bool is_complete() const { return count_ == kSamples; }
  bool shows_cycle() const { return is_complete() && !left_program_ && repeats_ >= kSamples / 2; }

 private:
  uint64_t states_[kSamples] = {};
  uint32_t count_ = 0;
  uint32_t repeats_ = 0;
  uint32_t in_runtime_ = 0;
  bool left_program_ = false;  // A library keeps state of its own, which no sample shows.
};

// The running thread is in such a cycle. It may yet be reading memory that no hook sees, so the other threads
// run first, and then this returns.
void let_others_end_loop();
// They have not. The thread never runs again.
[[noreturn]] void loop_for_ever();

}  // namespace heddle::rt
