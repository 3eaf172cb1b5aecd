// The latest seq_cst operations and fences, numbered from 1 in the order in which they ran. That is also
// their total order, except that a load may be put before an earlier operation.
#pragma once

#include <cstdint>

#include "world/execution.h"

namespace heddle::rt {

class SequentialOrder {
 public:
  uint32_t latest() const { return latest_; }

  uint32_t add_operation(ThreadId thread, uint32_t tick) {
    ring_[++latest_ % kCapacity] = {tick, thread};
    return latest_;
  }

  void add_fence() { last_fence_ = ++latest_; }

  // Whether a load with this clock may be put before that operation. It stays behind every fence, whose
  // effects are not undone.
  bool has_room_before(uint32_t number, const VectorClock& clock) const {
    if (number <= last_fence_ || latest_ - number >= kCapacity) return false;
    for (; number <= latest_; ++number) {
      if (clock[ring_[number % kCapacity].thread] >= ring_[number % kCapacity].tick) return false;
    }
    return true;
  }

 private:
  static constexpr uint32_t kCapacity = 32;

  struct Operation {
    uint32_t tick;
    ThreadId thread;
  };

  Operation ring_[kCapacity];
  uint32_t latest_ = 0;
  uint32_t last_fence_ = 0;
};

inline SequentialOrder& sequential_order() {
  if (run.sequential_order == nullptr) run.sequential_order = scratch.make<SequentialOrder>();
  return *run.sequential_order;
}

}  // namespace heddle::rt
