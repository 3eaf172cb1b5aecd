// The latest seq_cst fences. Their total order is the order in which they run.
#pragma once

#include <algorithm>
#include <cstdint>

#include "world/execution.h"

namespace heddle::rt {

struct Fence {
  VectorClock covered;  // What happens before this fence or an earlier one.
  uint32_t number;      // From 1.
  uint32_t tick;
  ThreadId thread;
};

struct Fences {
  static constexpr uint32_t kCapacity = 16;

  Fence ring[kCapacity];
  uint32_t count = 0;
  uint32_t epoch = 0;

  // Null if there has been none.
  Fence* latest() { return count == 0 ? nullptr : &with_room(count); }

  // The last one that happens before the clock. A later one only takes choices away, so the oldest that is
  // left stands for those that have been dropped.
  Fence* last_known_to(const VectorClock& clock) {
    for (uint32_t number = count; number > 0; --number) {
      const Fence& fence = ring[number % kCapacity];
      if (clock[fence.thread] >= fence.tick || count - number == kCapacity - 1) return &with_room(number);
    }
    return nullptr;
  }

  void add(const Thread& thread) {
    const Fence* previous = latest();
    Fence& fence = with_room(++count);
    fence.covered.replace_roomy(thread.clock, false);
    if (previous != nullptr) fence.covered.join_roomy(previous->covered);
    fence.number = count;
    fence.tick = thread.tick;
    fence.thread = thread.id;
  }

 private:
  Fence& with_room(uint32_t number) {
    ring[number % kCapacity].covered.make_room();
    return ring[number % kCapacity];
  }
};

// Those since stores were last forgotten: earlier ones cover no store that could still be missed.
inline Fences* current_fences() {
  return run.fences != nullptr && run.fences->epoch == run.store_epoch ? run.fences : nullptr;
}

}  // namespace heddle::rt
