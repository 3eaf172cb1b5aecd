// One call, made alone after a prefix: all that pruning and ranking know of it.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "classes/prefix_tree.h"
#include "jobs/reproduce/likeness.h"

namespace heddle {

// How far apart the two sides of each comparison were, the first time (Korel, TSE 1990).
using BranchDistances = std::map<SiteId, uint64_t>;

struct SequentialRun {
  Probe probe;
  // The paper's sequential coverage, as a hash. It adds whether each write clears its target, and whether it
  // exceeds the old value and the neighbouring members, as a bound that passes another does.
  uint64_t coverage = 0;
  size_t depth = 0;            // The most frames of a pasted stack that it was ever in.
  bool reaches_point = false;  // Of failure, by the pasted route.
  bool makes_other_access = false;
  Likeness failure;  // If it fails all by itself.

  // Sorted words, as in Footprint.
  std::vector<uint64_t> at_point;  // Touched at the point of failure, or as near to it as the call came.
  std::vector<uint64_t> changed;   // Given another value.
  std::vector<uint64_t> removed;   // Cleared or freed.
  std::vector<std::pair<uint64_t, uint64_t>> nested_locks;  // The outer and the inner.
  BranchDistances distances;
};

// Whether repeating a call would make one of its comparisons equal within so many more calls, if it goes on
// as it did from one run to the next.
bool nears_a_branch(const BranchDistances& before, const BranchDistances& after, size_t calls);

// For tasks too.
SequentialRun run_alone(const Reproduction& reproduction, Worker& worker, const Scenario& state,
                        const Step& call);

}  // namespace heddle
