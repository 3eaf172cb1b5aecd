// Vector clocks.
//
// Ticks keep rising from one execution to the next, so whatever an earlier execution has left in a clock's
// memory already reads as "nothing is known". No clock is ever cleared, and all have the same width.
#pragma once

#include <cstdint>

#include "heddle/abi/protocol.h"
#include "support/system.h"

namespace heddle::rt {

using Ticks = int32_t __attribute__((vector_size(32), may_alias));

// Memory that has only ever held ticks.
struct ClockPool {
  static constexpr uint32_t kStep = 8;  // Widths are multiples of this.
  static constexpr size_t kRowLength = kMaxThreads + 16;

  uint32_t* rows = nullptr;  // One for each thread, and after them the clocks that last for one execution.
  uint32_t* top = nullptr;
  uint32_t* highest_top = nullptr;
  uint32_t width = kStep;

  void start() { highest_top = rows = reinterpret_cast<uint32_t*>(reserve(size_t{256} << 30)); }
  uint32_t* row(ThreadId thread) const { return rows + thread * kRowLength; }

  void reset() {
    highest_top = top > highest_top ? top : highest_top;
    top = row(kMaxThreads);
    width = kStep;
  }

  // For when the ticks start again from 0.
  void forget() {
    reset();
    wipe(rows, (highest_top - rows) * sizeof *rows);
  }
};

inline constinit ClockPool clock_pool;

class VectorClock {
 public:
  constexpr VectorClock() = default;
  // A thread's own clock has room for every other, so it can be indexed without a check.
  explicit VectorClock(ThreadId owner) : ticks_(clock_pool.row(owner)), capacity_(kMaxThreads) {}

  // Only for a thread's own clock.
  uint32_t operator[](ThreadId thread) const { return ticks_[thread]; }

  void set(ThreadId thread, uint32_t tick) {
    // As a whole vector: a narrow store would stall the wide load that follows it.
    Ticks& block = blocks()[thread / 8];
    block = Ticks{0, 1, 2, 3, 4, 5, 6, 7} == thread % 8 ? Ticks{} + static_cast<int32_t>(tick) : block;
  }

  void join(const VectorClock& other) {
    combine(other, [](Ticks ours, Ticks theirs) { return __builtin_elementwise_max(ours, theirs); });
  }

  // Takes the other's ticks, and keeps its own only if asked to.
  void replace(const VectorClock& other, bool keeps) {
    const Ticks kept = Ticks{} - static_cast<int32_t>(keeps);
    combine(other,
            [kept](Ticks ours, Ticks theirs) { return __builtin_elementwise_max(ours & kept, theirs); });
  }

  void clear() {
    for (uint32_t at = 0; at < capacity_ / 8; ++at) blocks()[at] = Ticks{};
  }

 private:
  Ticks* blocks() const { return reinterpret_cast<Ticks*>(ticks_); }

  [[gnu::always_inline]] void combine(const VectorClock& other, auto merge) {
    if (other.capacity_ == 0) return;
    if (capacity_ < clock_pool.width) [[unlikely]] {
      grow();
    }
    Ticks* ours = blocks();
    const Ticks* theirs = other.blocks();
    const Ticks* end = theirs + (other.capacity_ < clock_pool.width ? other.capacity_ : clock_pool.width) / 8;
#pragma clang loop unroll(disable) vectorize(disable)
    do {
      *ours = merge(*ours, *theirs++);
      ++ours;
    } while (theirs < end);
  }

  [[gnu::always_inline]] void grow() {
    const uint32_t capacity = clock_pool.width > 2 * capacity_ ? clock_pool.width : 2 * capacity_;
    uint32_t* ticks = clock_pool.top;
    clock_pool.top += capacity;
    if (capacity_ != 0) __builtin_memcpy(ticks, ticks_, capacity_ * sizeof *ticks);
    ticks_ = ticks;
    capacity_ = capacity;
  }

  uint32_t* ticks_ = nullptr;
  uint32_t capacity_ = 0;
};

}  // namespace heddle::rt
