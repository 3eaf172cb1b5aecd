#include "strategy/hold.h"

#include <algorithm>

#include "world/sites.h"

namespace heddle::rt {

Hold::Hold(const Plan& plan) : Randomised(mix(plan.seed, 4)) {
  for (const SiteIdentity identity : plan.focus) focus_.insert(identity);
}

bool Hold::begin() {
  Randomised::begin();
  held_.clear();
  salt_ = random().next();
  // About one to four of the places seen so far.
  odds_ = std::max(3U, std::max(places_seen_.size(), 6U) >> random().below(3));
  strictness_ = random().one_in(2) ? 1 : 2U << random().below(3);
  stride_ = 1U << 2 * random().below(4);
  // In a long execution, random switches would let the others finish long before a late place is reached.
  constexpr uint32_t kLongExecution = 256;
  if (expected_picks() > kLongExecution && random().one_in(2)) stride_ = 4 * expected_picks();
  return true;
}

bool Hold::holds(const Thread& thread) {
  const SiteId site = thread.pending.site;
  const uint64_t place = place_with_caller(thread);
  places_seen_.insert(place);

  uint32_t odds = odds_;
  if ((site_attention[site] & kIsPoint) != 0) odds = std::max(3U, odds / 2);
  if (focus_.size() > 0 && focus_.find(site_record(site).identity) != IndexMap::kAbsent) {
    odds = std::min(odds, std::max(2U, focus_.size() / 2));
  }
  return (mix(salt_, place) >> 32) * odds >> 32 == 0 && random().one_in(strictness_);
}

ThreadId Hold::pick_thread(const Candidates& candidates) {
  const ThreadSet& choices = choices_of(candidates);
  const Thread& current = candidates.current;
  if (has_run_too_long()) return pick_fairly(choices, current);
  if (!current.finished && holds(current)) held_.add(current.id);

  ThreadSet free = choices;
  free.remove(held_);
  if (free.empty()) {
    const ThreadId released = any_of(choices);
    held_.remove(released);
    return released;
  }
  return free.contains(current.id) && !random().one_in(stride_) ? current.id : any_of(free);
}

}  // namespace heddle::rt
