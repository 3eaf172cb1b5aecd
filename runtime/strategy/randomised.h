// What the randomised strategies share: the choices that are not of threads, and staying fair in the long
// run.
#pragma once

#include "strategy/strategy.h"

namespace heddle::rt {

class Randomised : public Strategy {
 public:
  explicit Randomised(uint64_t seed) : random_(seed) {}

  bool begin() override;
  uint32_t pick_value(ChoiceKind kind, uint32_t options) override;
  void end() override { expected_picks_ = picks_; }

 protected:
  // Call once for each pick. Some executions let a spinning thread go on for a while: it may be counting, and
  // what it does when it gives up has to be tested too.
  const ThreadSet& choices_of(const Candidates& candidates) {
    const bool has_options = candidates.enabled.count() > 1;
    const ThreadSet* const choices[] = {&candidates.preferred, &candidates.enabled};
    return *choices[count_pick(has_options, !candidates.enabled.within(candidates.preferred))];
  }

  // Returns 1 if this pick may be of any enabled thread.
  unsigned count_pick(bool has_options, bool some_stand_back) {
    picks_ += static_cast<unsigned>(has_options);
    const unsigned indulges = static_cast<unsigned>(patience_ > 0) & static_cast<unsigned>(some_stand_back);
    patience_ -= indulges;
    return indulges;
  }

  // Priorities can starve a thread for ever, where others keep each other busy until it acts.
  bool has_run_too_long() const { return picks_ > kFairAfter; }
  ThreadId pick_fairly(const ThreadSet& choices, const Thread& current);

  ThreadId any_of(const ThreadSet& choices) { return choices.nth(random_.below(choices.count())); }
  Random& random() { return random_; }
  uint32_t picks() const { return picks_; }
  // How many picks with a choice the last execution had; before that, a guess.
  uint32_t expected_picks() { return expected_picks_ != 0 ? expected_picks_ : 8U << random_.below(8); }

 private:
  static constexpr uint32_t kFairAfter = 20'000;

  Random random_;
  uint64_t temper_ = 0;  // Random bits that say how disturbed this execution is.
  uint32_t picks_ = 0;
  uint32_t expected_picks_ = 0;
  uint32_t patience_ = 0;
};

}  // namespace heddle::rt
