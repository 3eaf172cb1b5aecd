// Repeats the start of an execution that showed a rare race, and goes on at random from shortly before it.
// Getting to the race was the hard part; what it breaks is usually a switch or two away.
#pragma once

#include <algorithm>
#include <vector>

#include "schedule/choices.h"
#include "strategy/randomised.h"

namespace heddle::rt {

class Revisit final : public Randomised {
 public:
  using Randomised::Randomised;

  // Takes the execution that has just ended.
  void remember(uint32_t race_step) {
    choices_.assign(choice_log, choice_log + run.choice_count);
    race_step_ = race_step;
    older_stores_ = older_stores_of(choices_);
  }

  bool begin() override {
    next_ = 0;
    last_repeated_step_ = race_step_ - random().below(std::min(race_step_, 2U << random().below(8)) + 1);
    return Randomised::begin();
  }

  StrategyNeeds needs() override { return {.picker = this, .older_stores = older_stores_}; }

  ThreadId pick_thread(const Candidates& candidates) override {
    if (run.steps > last_repeated_step_) {
      const ThreadSet& choices = choices_of(candidates);
      return has_run_too_long() ? pick_fairly(choices, candidates.current) : any_of(choices);
    }
    const ThreadId thread = repeat(ChoiceKind::Thread, candidates.by_default);
    return candidates.enabled.contains(thread) ? thread : candidates.by_default;
  }

  uint32_t pick_value(ChoiceKind kind, uint32_t options) override {
    return run.steps > last_repeated_step_ ? Randomised::pick_value(kind, options)
                                           : repeat(kind, 0) % options;
  }

 private:
  uint16_t repeat(ChoiceKind kind, uint16_t by_default) {
    // An execution may start from a snapshot that is past some of them.
    while (next_ < choices_.size() && choices_[next_].step < run.steps) ++next_;
    return next_ < choices_.size() && choices_[next_].step == run.steps && choices_[next_].kind == kind
               ? choices_[next_++].value
               : by_default;
  }

  std::vector<Choice> choices_;
  OlderStores older_stores_ = OlderStores::None;
  size_t next_ = 0;
  uint32_t race_step_ = 0;
  uint32_t last_repeated_step_ = 0;
};

}  // namespace heddle::rt
