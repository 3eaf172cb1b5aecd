// ConCrash's five pruning strategies (Bianchi, Pezzè and Terragni, ESEC/FSE 2017, section 3.1).
//
// They judge a test from its two calls run alone, which is unsound: a call may take another path once it is
// disturbed. So here a pruned test is not dropped but given a penalty, and waits behind the others.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "jobs/reproduce/sequential_run.h"

namespace heddle {

// The least that pruning adds. Ranking adds less.
inline constexpr uint32_t kPrunedPenalty = 8;

struct RunPair {
  const SequentialRun& crashing;
  const SequentialRun& interfering;
  bool hang;
};

// In the order in which they are asked.
const std::vector<std::string>& pruning_strategies();

class Pruning {
 public:
  // Some of pruning_strategies().
  explicit Pruning(const std::vector<std::string>& enabled);

  // 0 if every enabled strategy keeps the test.
  uint32_t penalty(const RunPair& pair);
  // By the first strategy that objected.
  const std::map<std::string, uint64_t>& removed() const { return removed_; }

 private:
  std::map<std::string, uint64_t> removed_;         // Has the enabled strategies only.
  std::unordered_map<uint64_t, uint32_t> covered_;  // How often each pair of coverages has been seen.
};

// Whether the second call writes what the first touches.
bool interferes(const RunPair& pair);

// Past the paper: how unlikely a test is to fail as pasted, from 0 to below kPrunedPenalty.
uint32_t rank_penalty(const RunPair& pair, const FailureTarget& target);

// Whether this failure would be a check that the other call overtakes, and not a race, a wait or a use of
// what it has freed.
bool must_divert(const RunPair& pair, const FailureTarget& target);

}  // namespace heddle
