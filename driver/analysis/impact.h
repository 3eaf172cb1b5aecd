// The accesses that a change lets interleave in new ways: the change-impact analysis of RECONTEST (Terragni,
// Cheung and Zhang, ICSE 2015, algorithm 1), in time linear in the traces.
//
// An access is impacted if its instruction never ran in the other version, or never in this concurrency
// context. The context holds each lock, named by its object and by where it was taken (which stands for the
// paper's release history), and the thread's latest message (for its whole sequence of them, which in real
// programs depends on the schedule). Memory orders, waits and notifications are additions.
#pragma once

#include <unordered_set>
#include <vector>

#include "analysis/locations.h"
#include "analysis/locksets.h"
#include "analysis/site_matching.h"

namespace heddle {

struct ImpactSet {
  std::vector<bool> events;   // One for each event: an impacted access, lock or free.
  std::vector<SiteId> sites;  // Of those, sorted.
  uint64_t accesses = 0;      // To what threads share and change.
  uint64_t new_accesses = 0;
  uint64_t altered_accesses = 0;  // Old instructions in a new context.
};

class ImpactAnalysis {
 public:
  // Learns from traces of the `known` version, and judges traces of the other. Keeps a reference.
  explicit ImpactAnalysis(const SiteMatching& matching, Version known = Version::Old)
      : matching_(matching), known_(known) {}

  // More traces leave fewer accesses that are new only because another schedule took another path.
  void learn(const Trace& trace);
  // With `shared_only` false, accesses count even if no second thread touches them, as in a sequential run.
  ImpactSet impact_of(const Trace& trace, bool shared_only = true) const;

 private:
  const SiteMatching& matching_;
  Version known_;
  std::unordered_set<uint64_t> instructions_;
  std::unordered_set<uint64_t> contexts_;  // Of an instruction.
};

}  // namespace heddle
