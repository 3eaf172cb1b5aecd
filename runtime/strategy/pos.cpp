#include "strategy/pos.h"

namespace heddle::rt {

bool Pos::begin() {
  priorities_.clear();
  return Randomised::begin();
}

ThreadId Pos::pick_thread(const Candidates& candidates) {
  const ThreadSet& choices = choices_of(candidates);
  const Thread& current = candidates.current;
  if (has_run_too_long()) return pick_fairly(choices, current);
  while (priorities_.size() < run.slots_used) priorities_.push_back(random().next());
  // A thread's start is no operation: its priority was drawn for the first real one.
  if (!current.just_started) priorities_[current.id] = random().next();

  ThreadId best = choices.after(current.id);
  choices.for_each([&](ThreadId thread) { best = priorities_[thread] > priorities_[best] ? thread : best; });
  const PendingOperation& done = threads[best].pending;
  if (done.address == 0) return best;
  candidates.enabled.for_each([&](ThreadId thread) {
    const PendingOperation& other = threads[thread].pending;
    if (other.address == done.address && !(other.only_reads() && done.only_reads())) {
      priorities_[thread] = random().next();
    }
  });
  return best;
}

}  // namespace heddle::rt
