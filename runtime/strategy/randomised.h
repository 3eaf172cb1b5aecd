// What the randomised strategies share: the choices that are not of threads, and staying fair in the long
// run.
#pragma once

#include "schedule/strategy.h"
#include "strategy/rare_places.h"

namespace heddle::rt {

class Randomised : public Strategy {
 public:
  explicit Randomised(uint64_t seed) : random_(seed) {}

  bool begin() override;
  uint32_t pick_value(ChoiceKind kind, uint32_t options) override;
  void end() override { expected_picks_ = run.picks; }

 protected:
  // Call once for each pick. Some executions let a spinning thread go on for a while: it may be counting, and
  // what it does when it gives up has to be tested too.
  const ThreadSet& choices_of(const Candidates& candidates) {
    if (spin_allowance_ == 0 || candidates.enabled.within(candidates.preferred)) return candidates.preferred;
    --spin_allowance_;
    return candidates.enabled;
  }

  static bool has_run_too_long() { return run.picks > kFairAfter; }
  ThreadId pick_fairly(const ThreadSet& choices, const Thread& current);

  ThreadId any_of(const ThreadSet& choices) { return choices.nth(random_.below(choices.count())); }
  Random& random() { return random_; }
  // How many picks with a choice the last execution had; before that, a guess.
  uint32_t expected_picks() { return expected_picks_ != 0 ? expected_picks_ : 8U << random_.below(8); }

 private:
  Random random_;
  RarePlaces rare_places_;
  uint64_t disturbances_ = 0;  // Random bits that say how disturbed this execution is.
  uint32_t expected_picks_ = 0;
  uint32_t spin_allowance_ = 0;
};

}  // namespace heddle::rt
