#include "jobs/reproduce/pruning.h"

#include <algorithm>
#include <array>
#include <bit>

#include "analysis/events.h"

namespace heddle {
namespace {

using Coverages = std::unordered_map<uint64_t, uint32_t>;

// Each gives 0 to keep a test, and otherwise how many times kPrunedPenalty it deserves.

// PS-Exception: a call that throws alone needs no second thread.
uint32_t prune_exception(const RunPair& pair, Coverages& /*covered*/) {
  const auto throws = [](const SequentialRun& run) { return run.probe.result.status == CallStatus::Threw; };
  return throws(pair.crashing) || throws(pair.interfering) ? 2 : 0;
}

// PS-Stack: the crashing call must get to the point of failure by the pasted route.
uint32_t prune_stack(const RunPair& pair, Coverages& /*covered*/) {
  return pair.crashing.reaches_point ? 0 : 1;
}

// PS-Interfere: the other call must write something that the crashing one uses.
uint32_t prune_interfere(const RunPair& pair, Coverages& /*covered*/) { return interferes(pair) ? 0 : 3; }

// PS-Interleave: two calls that each hold one lock throughout cannot come between each other.
uint32_t prune_interleave(const RunPair& pair, Coverages& /*covered*/) {
  return interference(pair.crashing.probe.footprint, pair.interfering.probe.footprint) ==
                 Interference::Serialised
             ? 3
             : 0;
}

// PS-Redundant: calls that take the paths of an earlier test have its interleavings. Only their values
// differ. Past the paper, it counts as a difference that the crashing call is one step from another branch.
uint32_t prune_redundant(const RunPair& pair, Coverages& covered) {
  uint64_t coverage = combine(pair.crashing.coverage, pair.interfering.coverage);
  for (const auto [site, distance] : pair.crashing.distances) {
    if (distance == 1) coverage = combine(coverage, site);
  }
  const uint32_t earlier = covered[coverage]++;
  return (std::bit_width(earlier) + 1) / 2;
}

struct PruningStrategy {
  const char* name;
  uint32_t (*judge)(const RunPair&, Coverages&);
};

constexpr std::array<PruningStrategy, 5> kStrategies{{{"exception", prune_exception},
                                                      {"stack", prune_stack},
                                                      {"redundant", prune_redundant},
                                                      {"interfere", prune_interfere},
                                                      {"interleave", prune_interleave}}};

bool share_a_word(const std::vector<uint64_t>& some, const std::vector<uint64_t>& sorted) {
  return std::ranges::any_of(some, [&](uint64_t word) { return std::ranges::binary_search(sorted, word); });
}

bool invert_locks(const RunPair& pair) {
  return std::ranges::any_of(pair.crashing.nested_locks, [&](const auto& locks) {
    return std::ranges::count(pair.interfering.nested_locks, std::pair(locks.second, locks.first)) > 0;
  });
}

}  // namespace

const std::vector<std::string>& pruning_strategies() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    all.reserve(kStrategies.size());
    for (const PruningStrategy& strategy : kStrategies) all.emplace_back(strategy.name);
    return all;
  }();
  return names;
}

Pruning::Pruning(const std::vector<std::string>& enabled) {
  for (const std::string& name : enabled) removed_[name] = 0;
}

uint32_t Pruning::penalty(const RunPair& pair) {
  uint32_t total = 0;
  for (const PruningStrategy& strategy : kStrategies) {
    const auto count = removed_.find(strategy.name);
    const uint32_t weight = count == removed_.end() ? 0 : strategy.judge(pair, covered_);
    if (weight > 0 && total == 0) ++count->second;
    total += weight * kPrunedPenalty;
  }
  return total;
}

bool interferes(const RunPair& pair) {
  const Footprint& crashing = pair.crashing.probe.footprint;
  const Footprint& interfering = pair.interfering.probe.footprint;
  if (crashing.partial || interfering.partial) return true;
  return std::ranges::any_of(interfering.touches, [&](const Footprint::Touch& touch) {
    return touch.writes && (pair.hang || !touch.is_lock) &&
           std::ranges::binary_search(crashing.touches, touch.word, {}, &Footprint::Touch::word);
  });
}

uint32_t rank_penalty(const RunPair& pair, const FailureTarget& target) {
  const SequentialRun& other = pair.interfering;
  if (pair.hang && invert_locks(pair)) return 0;
  // A sanitizer's further stacks name the call that freed or wrote, and the one that allocated.
  uint32_t penalty = 0;
  if (target.other_access && !other.makes_other_access) {
    penalty += std::ranges::count(target.other_access->operations, other.probe.call.operation) > 0 ? 2 : 4;
  }
  const auto is_reached = [&](const TargetStack& stack) { return pair.crashing.depth >= stack.path.size(); };
  if (std::ranges::none_of(target.stacks, is_reached)) penalty += 2;
  const bool removes = share_a_word(pair.crashing.at_point, other.removed);
  const bool changes = removes || share_a_word(pair.crashing.at_point, other.changed);
  const bool bad_memory = target.sign == FailureSign::Crash || target.sign == FailureSign::MemoryError;
  if (!changes) return std::min(penalty + 3, kPrunedPenalty - 1);
  return penalty + (pair.hang || (bad_memory && !removes) ? 1 : 0);
}

bool must_divert(const RunPair& pair, const FailureTarget& target) {
  return !pair.hang && target.sign != FailureSign::Race &&
         !share_a_word(pair.crashing.at_point, pair.interfering.removed);
}

}  // namespace heddle
