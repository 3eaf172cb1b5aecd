#include "strategy/rare_places.h"

#include <utility>

namespace heddle::rt {
namespace {

// Until then the places of the running loops look rare too.
constexpr uint32_t kPicksToLearn = 2048;
constexpr uint32_t kRareVisitsOfAThread = 2;

}  // namespace

uint64_t place_with_caller(const Thread& thread) {
  const std::span<const SiteId> callers = callers_of(thread, thread.pending.site);
  return uint64_t{callers.empty() ? kNoSite : callers.back()} << 32 | thread.pending.site;
}

void RarePlaces::begin() {
  if (visits_.empty()) return;
  places_.clear();
  visits_.clear();
  held_.clear();
  has_held_ = false;
}

ThreadSet RarePlaces::free_among(const ThreadSet& choices, const Thread& current, Random& random) {
  if (has_held_ && picks_left_ == 0) return choices;
  const auto [place, is_new] = places_.insert(place_with_caller(current));
  if (is_new) visits_.push_back(0);
  const bool is_rare = ++visits_[place] <= kRareVisitsOfAThread * run.threads_alive;
  if (is_rare && run.picks > kFairAfter + kPicksToLearn && !current.finished && random.one_in(2)) {
    held_.add(current.id);
    // Others may keep each other busy until this one acts, so holding can at most triple the length.
    if (!std::exchange(has_held_, true)) picks_left_ = 2 * run.picks;
  }
  if (held_.empty()) return choices;
  --picks_left_;
  ThreadSet free = choices;
  free.remove(held_);
  if (!free.empty()) return free;
  const ThreadId released = choices.nth(random.below(choices.count()));
  held_.remove(released);
  free.add(released);
  return free;
}

}  // namespace heddle::rt
