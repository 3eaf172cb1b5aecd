// Faults that a recorded execution did not show, but that a reordering of it might.
#pragma once

#include <vector>

#include "analysis/neighbours.h"

namespace heddle {

// In the order in which they are worth trying.
enum class CandidateKind : uint8_t { Deadlock, UseAfterFree, Race, Atomicity, Reversal };

struct Candidate {
  CandidateKind kind;
  Goal goal;
};

// Cycles of up to four locks, without a lock that guards the whole cycle (Havelund's GoodLock, SPIN 2000).
std::vector<Candidate> deadlock_candidates(const Recording& recording);

// Two conflicting accesses side by side (a race) or the other way round, and a free before an access. At
// least one of the two is chosen.
std::vector<Candidate> pair_candidates(const Recording& recording, const EventFilter& chosen = {});

// Those, and the patterns of patterns.h, sorted by kind.
std::vector<Candidate> all_candidates(const Recording& recording, const EventFilter& chosen = {});

// Keeps the order within each kind.
std::vector<Candidate> sorted_by_kind(std::vector<Candidate> candidates);

// What Plan::points needs so that threads can be stopped at the goal's events.
std::vector<SiteIdentity> points_for(const Goal& goal, const Recording& recording);

}  // namespace heddle
