#include "analysis/candidates.h"

#include <llvm/ADT/MapVector.h>

#include <algorithm>
#include <map>

#include "analysis/patterns.h"

namespace heddle {
namespace {

constexpr size_t kInstancesOfAnAccess = 24;

// One candidate for each combination of instructions: that whose events lie closest together.
class ClosestCandidates {
 public:
  explicit ClosestCandidates(Events events) : events_(events) {}

  void add(CandidateKind kind, Goal goal) {
    const std::vector<EventIndex> events = goal.events();
    std::vector<uint64_t> instructions;
    instructions.reserve(events.size());
    for (const EventIndex event : events) instructions.push_back(instruction_of(events_[event]));
    if (goal.orders.empty()) std::ranges::sort(instructions);
    auto key = static_cast<uint64_t>(kind);
    for (const uint64_t instruction : instructions) key = combine(key, instruction);
    const auto [least, most] = std::ranges::minmax(events);
    Entry& entry = entries_[key];
    if (most - least < entry.span) entry = {most - least, {kind, std::move(goal)}};
  }

  std::vector<Candidate> take() {
    std::vector<Candidate> candidates;
    for (auto& [key, entry] : entries_) candidates.push_back(std::move(entry.candidate));
    return candidates;
  }

 private:
  struct Entry {
    EventIndex span = kNoEvent;
    Candidate candidate{};
  };

  Events events_;
  llvm::MapVector<uint64_t, Entry> entries_;
};

class LockCycles {
 public:
  explicit LockCycles(const Recording& recording) : recording_(recording), found_(recording.events) {
    // Of each thread's repetitions, the first and the last are the nearest to other threads.
    std::map<std::tuple<uint64_t, uint64_t, ThreadId, uint64_t>, std::vector<Nesting>> repetitions;
    for (const CriticalSection& inner : recording.locks.sections()) {
      for (const uint32_t held : recording.locks.held(inner.begin)) {
        const CriticalSection& outer = recording.locks.sections()[held];
        repetitions[{outer.lock, inner.lock, inner.thread, instruction_of(recording.events[inner.begin])}]
            .push_back({&outer, &inner});
      }
    }
    for (const auto& [key, nestings] : repetitions) {
      for (const Nesting nesting : spread(nestings, 2))
        by_outer_lock_[nesting.outer->lock].push_back(nesting);
    }
  }

  std::vector<Candidate> find() {
    constexpr size_t kLongestCycle = 4;
    for (size_t length = 2; length <= kLongestCycle; ++length) {
      for (const auto& [lock, nestings] : by_outer_lock_) extend(lock, length);
    }
    return found_.take();
  }

 private:
  struct Nesting {
    const CriticalSection* outer;
    const CriticalSection* inner;
  };

  void extend(uint64_t lock, size_t length) {
    const auto nestings = by_outer_lock_.find(lock);
    if (nestings == by_outer_lock_.end()) return;
    for (const Nesting next : nestings->second) {
      if (work_left_ == 0) return;
      --work_left_;
      if (!fits(next)) continue;
      path_.push_back(next);
      if (path_.size() < length) {
        extend(next.inner->lock, length);
      } else if (next.inner->excludes(*path_[0].outer)) {
        Goal goal;
        for (const Nesting nesting : path_) goal.poised.push_back(nesting.inner->begin);
        found_.add(CandidateKind::Deadlock, std::move(goal));
      }
      path_.pop_back();
    }
  }

  bool fits(Nesting next) const {
    if (path_.empty()) return true;
    // A cycle is found only from its lowest lock.
    if (next.outer->lock < path_[0].outer->lock || !path_.back().inner->excludes(*next.outer)) return false;
    return std::ranges::all_of(path_, [&](Nesting other) {
      return recording_.order.concurrent(other.inner->begin, next.inner->begin) &&
             !recording_.locks.exclude(other.inner->begin, next.inner->begin);
    });
  }

  const Recording& recording_;
  ClosestCandidates found_;
  std::map<uint64_t, std::vector<Nesting>> by_outer_lock_;
  std::vector<Nesting> path_;
  uint64_t work_left_ = 200'000;
};

void add_conflict(const Recording& recording, EventIndex earlier, EventIndex later,
                  ClosestCandidates& found) {
  if (recording.order.precedes(earlier, later)) return;
  const EventKind one = recording.events[earlier].kind;
  const EventKind other = recording.events[later].kind;
  if ((is_plain_access(one) || is_plain_access(other)) && !recording.locks.exclude(earlier, later)) {
    found.add(CandidateKind::Race, {{}, {later, earlier}});
  }
  found.add(CandidateKind::Reversal, {{{later, earlier}}, {}});
}

void add_late_use(const Recording& recording, EventIndex use, const EventFilter& chosen,
                  ClosestCandidates& found) {
  const uint32_t block = recording.locations[recording.locations.of(use)].block;
  const EventIndex free = block == kNowhere ? kNoEvent : recording.locations.blocks()[block].freed;
  if (free == kNoEvent || free < use || recording.order.precedes(use, free)) return;
  if (!chosen.empty() && !chosen[use] && !chosen[free]) return;
  // Under one lock, the thread would most likely not find the block at all.
  if (!recording.locks.exclude(use, free)) found.add(CandidateKind::UseAfterFree, {{{free, use}}, {}});
}

}  // namespace

std::vector<Candidate> deadlock_candidates(const Recording& recording) {
  return LockCycles(recording).find();
}

std::vector<Candidate> pair_candidates(const Recording& recording, const EventFilter& chosen) {
  ClosestCandidates found(recording.events);
  llvm::MapVector<uint64_t, std::vector<EventIndex>> executions;
  for (EventIndex index = 0; index < recording.events.size(); ++index) {
    if (recording.locations.of(index) == kNowhere) continue;
    add_late_use(recording, index, chosen, found);
    if (recording.locations.is_contended(index) && (chosen.empty() || chosen[index])) {
      executions[combine(instruction_of(recording.events[index]), recording.events[index].thread)].push_back(
          index);
    }
  }
  const EventFilter every_event;
  Neighbours neighbours(recording, every_event);
  for (const auto& [instruction, accesses] : executions) {
    for (const EventIndex access : spread(accesses, kInstancesOfAnAccess)) {
      for (const EventIndex other : neighbours.of(access)) {
        add_conflict(recording, std::min(access, other), std::max(access, other), found);
      }
    }
  }
  return found.take();
}

std::vector<Candidate> all_candidates(const Recording& recording, const EventFilter& chosen) {
  std::vector<Candidate> candidates = deadlock_candidates(recording);
  std::ranges::move(pair_candidates(recording, chosen), std::back_inserter(candidates));
  for (const AccessPattern& pattern : find_patterns(recording, chosen).feasible) {
    candidates.push_back({CandidateKind::Atomicity, pattern.goal()});
  }
  return sorted_by_kind(std::move(candidates));
}

std::vector<Candidate> sorted_by_kind(std::vector<Candidate> candidates) {
  std::multimap<CandidateKind, Candidate> sorted;
  for (Candidate& candidate : candidates) sorted.emplace(candidate.kind, std::move(candidate));
  candidates.clear();
  for (auto& [kind, candidate] : sorted) candidates.push_back(std::move(candidate));
  return candidates;
}

std::vector<SiteIdentity> points_for(const Goal& goal, const Recording& recording) {
  std::vector<SiteIdentity> points;
  const auto need = [&](EventIndex stopped, EventIndex other) {
    const Event& event = recording.events[stopped];
    if (is_plain_access(event.kind) && !recording.locks.exclude(stopped, other)) {
      points.push_back(recording.sites.site(event.site).identity);
    }
  };
  for (const auto& [from, to] : goal.orders) need(to, from);
  for (size_t index = 0; index < goal.poised.size(); ++index) {
    need(goal.poised[index], goal.poised[(index + 1) % goal.poised.size()]);
  }
  return points;
}

}  // namespace heddle
