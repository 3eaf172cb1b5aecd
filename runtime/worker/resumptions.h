// Explores from deep inside a long execution. Code that is first reached after a long stretch of other work
// gets one schedule for each run of that stretch. So a snapshot is taken at one such place, and further
// executions resume from there until they have cost as much as getting there did.
#pragma once

#include <bitset>
#include <memory>

#include "schedule/strategy.h"

namespace heddle::rt {

class Resumptions {
 public:
  explicit Resumptions(const Plan& plan) : plan_(plan), random_(mix(plan.seed, 6)), left_(plan.resumptions) {}

  bool has_any_left() const { return left_ > 0; }

  // For an execution from the start: before it, and then at each choice of a thread.
  void begin_search_for_place();
  bool wants_snapshot();
  void note_snapshot();

  // After any execution.
  void note_end(bool was_resumed);
  // Whether the next execution is to resume, under `strategy`.
  bool is_due() const { return left_ > 0 && events_left_ > last_cost_; }
  Strategy& strategy() { return *strategy_; }

 private:
  Plan plan_;
  Random random_;
  uint64_t left_;
  std::unique_ptr<Strategy> strategy_;  // It sees only what follows the snapshot, as if that were all.

  std::bitset<4096> places_seen_;
  uint64_t events_at_last_place_ = 0;
  uint32_t candidates_ = 0;

  uint64_t events_at_snapshot_ = 0;
  uint64_t events_left_ = 0;
  uint64_t last_cost_ = 0;
  uint64_t ticks_spent_ = 0;
};

}  // namespace heddle::rt
