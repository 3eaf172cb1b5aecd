#include "strategy/dependence.h"

#include <algorithm>
#include <functional>

#include "world/layout.h"

namespace heddle::rt {

void StepSummary::add_entry(uint64_t entry) {
  for (uint64_t& known : std::span(entries_, size_)) {
    if (known / 2 != entry / 2) continue;
    known |= entry;
    return;
  }
  if (size_ == kCapacity) {
    touches_everything_ = true;
  } else {
    entries_[size_++] = entry;
  }
}

void StepSummary::add(Touch touch, uintptr_t object) {
  switch (touch) {
    case Touch::Read: return add_entry(layout::portable(object) * 2);
    case Touch::Write:
    case Touch::Lock:
    case Touch::Unlock: return add_entry(layout::portable(object) * 2 + 1);
    case Touch::CallBegin: begins_call_ = true; return;
    case Touch::CallEnd: ends_call_ = true; return;
    case Touch::Everything: touches_everything_ = true; return;
    case Touch::Enable:
    case Touch::Await: return;
  }
}

void StepSummary::add(const StepSummary& other) {
  for (const uint64_t entry : std::span(other.entries_, other.size_)) add_entry(entry);
  begins_call_ |= other.begins_call_;
  ends_call_ |= other.ends_call_;
  touches_everything_ |= other.touches_everything_;
}

// Whether one call ends before another begins decides which serial orders may explain them.
bool StepSummary::commutes_with(const StepSummary& other) const {
  if (touches_everything_ || other.touches_everything_) return false;
  if ((begins_call_ && other.ends_call_) || (ends_call_ && other.begins_call_)) return false;
  for (const uint64_t ours : std::span(entries_, size_)) {
    for (const uint64_t theirs : std::span(other.entries_, other.size_)) {
      if (ours / 2 == theirs / 2 && (ours | theirs) % 2 == 1) return false;
    }
  }
  return true;
}

void StepLog::clear() {
  steps_.clear();
  touches_.clear();
}

std::span<const StepLog::Touched> StepLog::touches_of(uint32_t step) const {
  const size_t end = step < steps_.size() ? steps_[step].first_touch : touches_.size();
  return {touches_.data() + steps_[step - 1].first_touch, touches_.data() + end};
}

StepLog::Object& StepLog::object_at(uintptr_t address) {
  const auto [index, is_new] = object_ids_.insert(address);
  return is_new ? objects_.emplace_back() : objects_[index];
}

void StepLog::join(uint32_t* into, const uint32_t* from) const {
  for (uint32_t thread = 0; thread < width_; ++thread) into[thread] = std::max(into[thread], from[thread]);
}

void StepLog::collect_predecessors(uint32_t step) {
  predecessors_.clear();
  taken_lock_ = {};
  const auto follow = [&](uint32_t earlier) {
    if (earlier != 0 && thread_of(earlier) != thread_of(step)) predecessors_.push_back(earlier);
  };
  follow(last_barrier_);
  for (const auto [address, how] : touches_of(step)) {
    if (how == Touch::CallBegin) std::ranges::for_each(last_end_, follow);
    if (how == Touch::CallEnd) std::ranges::for_each(last_begin_, follow);
    if (how == Touch::Everything) std::ranges::for_each(last_step_, follow);
    if (how > Touch::Unlock) continue;

    const Object& object = object_at(address);
    if (how == Touch::Lock) taken_lock_ = object;
    follow(object.last_write);
    if (how == Touch::Read) continue;
    for (uint32_t read = object.last_read; read != 0; read = reads_[read - 1].previous)
      follow(reads_[read - 1].step);
  }
  // Latest first, so that a conflict which another one implies is not taken for a race.
  std::ranges::sort(predecessors_, std::greater());
}

void StepLog::apply_effects(uint32_t step) {
  const ThreadId thread = thread_of(step);
  last_step_[thread] = step;
  std::copy_n(clock_of(step), width_, thread_clock(thread));
  for (const auto [address, how] : touches_of(step)) {
    switch (how) {
      case Touch::Read: {
        Object& object = object_at(address);
        reads_.push_back({step, object.last_read});
        object.last_read = reads_.size();
        break;
      }
      case Touch::Write:
      case Touch::Lock: object_at(address) = {step, step, 0}; break;
      case Touch::Unlock: object_at(address) = {step, object_at(address).locked_at, 0}; break;
      case Touch::CallBegin: last_begin_[thread] = step; break;
      case Touch::CallEnd: last_end_[thread] = step; break;
      case Touch::Everything: last_barrier_ = step; break;
      case Touch::Enable: join(thread_clock(address), thread_clock(thread)); break;
      // Only for the thread's later steps: this one's operation came before the wait.
      case Touch::Await: join(thread_clock(thread), thread_clock(address)); break;
    }
  }
}

// Of the steps after `rival` that do not depend on it, and then `step`: the threads whose first one there
// depends on no other.
uint64_t StepLog::initials_between(uint32_t rival, uint32_t step, uint32_t end) {
  uint32_t first[kMaxReducedThreads];
  uint64_t seen = 0;
  uint64_t initials = 0;
  const auto consider = [&](uint32_t candidate) {
    const ThreadId thread = thread_of(candidate);
    if ((seen & thread_bit(thread)) != 0) return;
    bool is_initial = true;
    for (uint64_t others = seen; others != 0; others &= others - 1) {
      const int other = std::countr_zero(others);
      is_initial &= clock_of(candidate)[other] < first[other];
    }
    seen |= thread_bit(thread);
    first[thread] = candidate;
    if (is_initial) initials |= thread_bit(thread);
  };
  for (uint32_t between = rival + 1; between < end; ++between) {
    if (!precedes(rival, between)) consider(between);
  }
  consider(step);
  return initials;
}

void StepLog::start_clock(uint32_t step) {
  std::copy_n(thread_clock(thread_of(step)), width_, clock_of(step));
  clock_of(step)[thread_of(step)] = step;
}

void StepLog::note_race(uint32_t rival, uint32_t step, uint32_t made) {
  if (precedes(rival, step)) return;
  reversals_.push_back({rival - 1, initials_between(rival, step, std::min(step, made + 1)), thread_of(step)});
}

// Taking a lock cannot move into the critical section before it, only in front of the whole of it. There it
// is free of all that it shares with that section.
void StepLog::note_lock_race(uint32_t step, uint32_t made) {
  const uint32_t rival = taken_lock_.locked_at;
  for (const uint32_t earlier : predecessors_) {
    if (!precedes(rival, earlier)) join(clock_of(step), clock_of(earlier));
  }
  note_race(rival, step, made);
  start_clock(step);
}

const std::vector<Reversal>& StepLog::find_reversals(uint32_t first_new, uint32_t first_attempt) {
  width_ = std::min(run.slots_used, kMaxReducedThreads);
  clocks_.resize((steps_.size() + 1) * width_);
  thread_clocks_.assign(size_t{width_} * width_, 0);
  for (auto* by_thread : {&last_step_, &last_begin_, &last_end_}) by_thread->assign(width_, 0);
  object_ids_.clear();
  objects_.clear();
  reads_.clear();
  reversals_.clear();
  last_barrier_ = 0;

  for (uint32_t step = 1; step <= steps_.size(); ++step) {
    start_clock(step);
    collect_predecessors(step);
    const bool is_new = step > first_new;
    if (is_new && taken_lock_.locked_at != 0) note_lock_race(step, first_attempt);
    for (const uint32_t earlier : predecessors_) {
      if (is_new && earlier != taken_lock_.last_write) note_race(earlier, step, first_attempt);
      join(clock_of(step), clock_of(earlier));
    }
    if (step <= first_attempt) apply_effects(step);
  }
  return reversals_;
}

}  // namespace heddle::rt
