// Chooses older stores for the randomised strategies.
//
// PCTWM (Gao, Chakraborty and Ozkan, ASPLOS 2023) bounds the loads that see another thread's store. This is
// its mirror image: a few operations of an execution go back, and all others take the newest store.
#pragma once

#include "base/random.h"
#include "schedule/strategy.h"

namespace heddle::rt {

class StoreSampler final : public ValuePicker {
 public:
  explicit StoreSampler(uint64_t seed) : random_(mix(seed, 6)) {}

  // Before each execution. Returns whether that is to keep older stores, which slows its atomics.
  bool begin();
  uint32_t pick_value(ChoiceKind kind, uint32_t options) override;

 private:
  Random random_;
  uint64_t salt_ = 0;  // Not 0: it chooses by site.
  uint32_t budget_ = 0;
  uint32_t odds_ = 1;    // By site: one in so many. Otherwise, over how many offers the budget is spread.
  uint32_t offers_ = 0;  // In the last execution that kept stores.
  uint32_t usual_offers_ = 0;    // Of those that had any.
  uint32_t without_offers_ = 0;  // Such executions in a row.
  bool counts_offers_ = false;   // To the end of this execution.
  bool allows_early_stores_ = false;
};

}  // namespace heddle::rt
