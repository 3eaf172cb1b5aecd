#include "strategy/pct.h"

#include <algorithm>
#include <functional>

namespace heddle::rt {

bool Pct::begin() {
  constexpr uint8_t kChanges[] = {0, 1, 1, 2, 2, 2, 3, 5};
  priorities_.clear();
  lowest_ = 0;
  change_points_.resize(kChanges[random().below(std::size(kChanges))]);
  const uint32_t length = expected_picks();
  for (uint32_t& point : change_points_) point = 1 + random().below(length);
  std::ranges::sort(change_points_, std::greater());
  return Randomised::begin();
}

ThreadId Pct::pick_thread(const Candidates& candidates) {
  const ThreadSet& choices = choices_of(candidates);
  const ThreadId current = candidates.current.id;
  if (has_run_too_long()) return pick_fairly(choices, candidates.current);
  while (priorities_.size() < run.slots_used)
    priorities_.push_back(static_cast<int32_t>(random().below(INT32_MAX)));

  const bool is_change_point = !change_points_.empty() && change_points_.back() <= run.picks;
  if (is_change_point) change_points_.pop_back();
  if (is_change_point || (candidates.enabled.contains(current) && !choices.contains(current))) {
    priorities_[current] = --lowest_;
  }
  ThreadId best = choices.after(current);
  choices.for_each([&](ThreadId thread) { best = priorities_[thread] > priorities_[best] ? thread : best; });
  return best;
}

}  // namespace heddle::rt
