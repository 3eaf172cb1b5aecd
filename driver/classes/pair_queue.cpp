#include "classes/pair_queue.h"

#include <algorithm>
#include <utility>

namespace heddle {
namespace {

constexpr uint32_t kDeferredPenalty = 16;
constexpr size_t kWaitingOfOneKind = 6;
constexpr size_t kExamplesOfOneKind = 12;
constexpr size_t kMostKinds = 50'000;

}  // namespace

void PairQueue::add(uint64_t key, bool deferred, const CallPair& pair, Random& random) {
  if (kinds_.size() >= kMostKinds && !kind_of_key_.contains(key)) return;
  const auto [entry, is_new] = kind_of_key_.try_emplace(key, kinds_.size());
  const uint32_t index = entry->second;
  if (is_new) kinds_.emplace_back().penalty = kDeferredPenalty;
  Kind& kind = kinds_[index];
  queue_.erase({turn_of(index), index});
  if (!deferred && kind.penalty != 1) {
    kind.penalty = 1;
    kind.offered = 0;
    kind.waiting.clear();
    kind.examples.clear();
    const auto group = group_of_methods_.try_emplace(std::minmax(pair.first.operation, pair.second.operation),
                                                     groups_.size());
    if (group.second) groups_.emplace_back();
    groups_[group.first->second].push_back(index);
  }
  // Reservoir sampling, for both.
  const uint64_t place = random.below(++kind.offered);
  if (!deferred && kind.examples.size() < kExamplesOfOneKind) {
    kind.examples.push_back(pair);
  } else if (!deferred && place < kind.examples.size()) {
    kind.examples[place] = pair;
  }
  if (kind.waiting.size() < kWaitingOfOneKind / (deferred ? 3 : 1)) {
    kind.waiting.push_back(pair);
  } else if (!deferred && place < kind.waiting.size()) {
    kind.waiting[place] = pair;
  }
  queue_.emplace(turn_of(index), index);
}

CallPair PairQueue::pop() {
  const uint32_t index = queue_.extract(queue_.begin()).value().second;
  Kind& kind = kinds_[index];
  CallPair pair = std::move(kind.waiting.front());
  kind.waiting.erase(kind.waiting.begin());
  ++kind.tests;
  if (!kind.waiting.empty()) queue_.emplace(turn_of(index), index);
  return pair;
}

const CallPair* PairQueue::sample(Random& random) const {
  return groups_.empty() ? nullptr : &random.pick(kinds_[random.pick(random.pick(groups_))].examples);
}

}  // namespace heddle
