#include "strategy/store_sampler.h"

#include <algorithm>
#include <utility>

namespace heddle::rt {

bool StoreSampler::begin() {
  // A program whose atomics are all seq_cst, or all under locks, is never offered a choice.
  constexpr uint32_t kLongestOdds = 64;
  if (offers_ > 0) {
    if (counts_offers_) usual_offers_ = usual_offers_ == 0 ? offers_ : (usual_offers_ + offers_ + 1) / 2;
    offers_ = without_offers_ = 0;
  }
  if (!random_.one_in(std::min(2 + without_offers_ / 4, kLongestOdds))) return false;
  ++without_offers_;

  constexpr uint8_t kBudgets[] = {1, 1, 1, 1, 2, 2, 3, 4};
  constexpr uint32_t kBudgetBySite = 8;
  counts_offers_ = usual_offers_ == 0 || random_.one_in(16);
  allows_early_stores_ = random_.one_in(4);
  salt_ = random_.one_in(4) ? random_.next() : 0;
  budget_ = salt_ != 0 ? kBudgetBySite : kBudgets[random_.below(std::size(kBudgets))];
  const uint32_t offers = usual_offers_ != 0 ? usual_offers_ : 2U << random_.below(6);
  // Now and then beyond the usual number, which this execution may exceed.
  const uint32_t span = std::max(offers, budget_ + random_.below(2)) * (random_.one_in(4) ? 2 : 1);
  odds_ = salt_ != 0 ? 2U << random_.below(3) : span;
  return true;
}

uint32_t StoreSampler::pick_value(ChoiceKind /*kind*/, uint32_t options) {
  const Thread& thread = self();
  if (thread.pending.kind == EventKind::AtomicStore && !allows_early_stores_) return 0;
  if (sets().spinning.contains(thread.id)) return 0;
  ++offers_;
  // Selection sampling, which spends the whole budget within the span.
  const bool is_drawn = salt_ != 0 ? (mix(salt_, thread.pending.site) >> 32) % odds_ == 0
                                   : offers_ >= odds_ || random_.below(odds_ - offers_ + 1) < budget_;
  if (!is_drawn || budget_ == 0) return 0;
  // The rest of the execution takes the newest stores, and is faster without the older ones.
  if (--budget_ == 0 && !counts_offers_) settings.store_picker = nullptr;
  switch (random_.below(3)) {
    case 0: return 1;
    case 1: return options - 1;
    default: return 1 + random_.below(options - 1);
  }
}

}  // namespace heddle::rt
