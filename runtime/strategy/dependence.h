// Which steps of an execution do not commute, for partial-order reduction. Threads are bits of one word.
#pragma once

#include <cstdint>
#include <vector>

#include "base/index_map.h"
#include "world/conflicts.h"

namespace heddle::rt {

inline constexpr uint32_t kMaxReducedThreads = 64;

constexpr uint64_t thread_bit(ThreadId thread) { return uint64_t{1} << thread; }

// What one step touches, small enough to keep for a sleeping thread and valid in any worker.
class StepSummary {
 public:
  void add(Touch touch, uintptr_t object);
  void add(const StepSummary& other);
  bool commutes_with(const StepSummary& other) const;

 private:
  static constexpr unsigned kCapacity = 6;

  void add_entry(uint64_t entry);

  uint64_t entries_[kCapacity] = {};  // Twice the address, plus 1 for a write.
  uint8_t size_ = 0;
  bool begins_call_ = false;
  bool ends_call_ = false;
  bool touches_everything_ = false;
};

// Two conflicting steps with nothing else to order them.
struct Reversal {
  uint32_t step;      // The earlier one.
  uint64_t initials;  // Threads that could run in its place, on the way to the opposite order.
  ThreadId later;
};

class StepLog {
 public:
  void clear();
  void begin_step(ThreadId thread) { steps_.push_back({thread, static_cast<uint32_t>(touches_.size())}); }
  void add(Touch touch, uintptr_t object) { touches_.push_back({object, touch}); }
  uint32_t size() const { return steps_.size(); }

  // Those whose later step is `first_new` or after. Steps from `first_attempt` on never happened: they are
  // the locks that threads were still waiting for.
  const std::vector<Reversal>& find_reversals(uint32_t first_new, uint32_t first_attempt);

 private:
  // Steps are numbered from 1 here, and 0 is none.
  struct Step {
    ThreadId thread;
    uint32_t first_touch;
  };
  struct Touched {
    uintptr_t object;
    Touch how;
  };
  struct Object {
    uint32_t last_write = 0;
    uint32_t locked_at = 0;  // The step that began the critical section which last_write is part of.
    uint32_t last_read = 0;  // 1 + an index into reads_.
  };
  struct ReadLink {
    uint32_t step;
    uint32_t previous;
  };

  uint32_t* clock_of(uint32_t step) { return &clocks_[size_t{step} * width_]; }
  uint32_t* thread_clock(ThreadId thread) { return &thread_clocks_[size_t{thread} * width_]; }
  ThreadId thread_of(uint32_t step) const { return steps_[step - 1].thread; }
  std::span<const Touched> touches_of(uint32_t step) const;
  Object& object_at(uintptr_t address);
  void join(uint32_t* into, const uint32_t* from) const;

  void collect_predecessors(uint32_t step);
  bool precedes(uint32_t earlier, uint32_t later) { return clock_of(later)[thread_of(earlier)] >= earlier; }
  void start_clock(uint32_t step);
  void note_race(uint32_t rival, uint32_t step, uint32_t made);
  void note_lock_race(uint32_t step, uint32_t made);
  void apply_effects(uint32_t step);
  uint64_t initials_between(uint32_t rival, uint32_t step, uint32_t end);

  std::vector<Step> steps_;
  std::vector<Touched> touches_;

  uint32_t width_ = 0;
  std::vector<uint32_t> clocks_;
  std::vector<uint32_t> thread_clocks_;
  IndexMap object_ids_;
  std::vector<Object> objects_;
  std::vector<ReadLink> reads_;
  std::vector<uint32_t> last_step_, last_begin_, last_end_;  // By thread.
  uint32_t last_barrier_ = 0;
  std::vector<uint32_t> predecessors_;
  Object taken_lock_;  // As the step under analysis found it.
  std::vector<Reversal> reversals_;
};

}  // namespace heddle::rt
