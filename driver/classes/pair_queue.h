// The pairs of calls that wait to be tested: first those whose two paths have been together least often.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "classes/survey.h"

namespace heddle {

struct CallPair {
  PrefixTree::StateId state = 0;
  Step first;
  Step second;
};

class PairQueue {
 public:
  // A pair of paths that is `deferred` waits longer: it is another shard's, or cannot be split.
  void add(uint64_t key, bool deferred, const CallPair& pair, Random& random);

  bool empty() const { return queue_.empty(); }
  // Whether the next pair is of paths that have not been together yet, and is not deferred.
  bool has_fresh() const { return !queue_.empty() && queue_.begin()->first <= 1; }
  CallPair pop();

  // A pair that could interfere, to build a larger test around; each two methods are as likely. May be null.
  const CallPair* sample(Random& random) const;

 private:
  struct Kind {
    uint32_t penalty = 1;
    uint32_t tests = 0;
    uint32_t offered = 0;
    std::vector<CallPair> waiting;
    std::vector<CallPair> examples;  // Several, since one state may not suit a larger test.
  };

  uint32_t turn_of(uint32_t kind) const { return (kinds_[kind].tests + 1) * kinds_[kind].penalty; }

  std::deque<Kind> kinds_;
  std::unordered_map<uint64_t, uint32_t> kind_of_key_;
  std::set<std::pair<uint32_t, uint32_t>> queue_;  // The turn of each kind that has a pair waiting.
  std::map<std::pair<uint32_t, uint32_t>, size_t> group_of_methods_;
  std::vector<std::vector<uint32_t>> groups_;
};

}  // namespace heddle
