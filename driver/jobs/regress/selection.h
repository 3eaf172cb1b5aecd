// RECONTEST's two phases (Terragni, Cheung and Zhang, ICSE 2015): find the accesses that a change has
// impacted, and try the interleavings that hold one.
//
// The paper stops at a static check and warns of what passes it. Here Z3 turns each into a schedule, and only
// what then executes is reported. Races, lock cycles and reversed orders at impacted accesses are tried too.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/impact.h"
#include "analysis/patterns.h"
#include "analysis/solver.h"
#include "jobs/regress/atomicity.h"
#include "jobs/regress/old_build.h"
#include "jobs/run/program_search.h"

namespace heddle {

struct SelectionCounts {
  // Of the first trace of the new build.
  uint64_t trace_events = 0;
  uint64_t accesses = 0;
  uint64_t new_accesses = 0;
  uint64_t altered_accesses = 0;
  uint64_t patterns = 0;
  uint64_t feasible = 0;
  double impact_seconds = 0;  // With the first trace of the old one.

  uint64_t enforced = 0;
  bool is_partial = true;  // A trace had a gap, or the budget ended before its patterns did.
};

class InterleavingSelection {
 public:
  // Keeps references. Failures go to `search`, which also learns the points and the impacted sites.
  // Without `uses_impact`, every access counts as impacted.
  InterleavingSelection(Explorer& explorer, ProgramSearch& search, OldBuild& old, const FaultMatching& faults,
                        Reporter& reporter, bool uses_impact);

  // May throw Stopped. What it has seen by then can still be reported.
  void run();
  void report_violations();
  const SelectionCounts& counts() const { return counts_; }

 private:
  Request recording(size_t round) const;
  void record_old();
  void select(size_t round);
  Response execute(const Request& request);
  ImpactSet find_impact(const Trace& trace);
  void enforce_pattern(const AccessPattern& pattern, const Recording& recording, OrderSolver& solver,
                       const Request& recorded);
  bool touches_change(const AccessPattern& pattern, const Recording& recording) const;
  void learn_violations(const Trace& old_trace);
  bool old_build_allows(const Violation& violation, const Execution& execution);
  bool should_stop() const;

  Explorer& explorer_;
  ProgramSearch& search_;
  OldBuild& old_;
  const FaultMatching& faults_;
  const SiteMatching& matching_;
  Reporter& reporter_;
  bool uses_impact_;

  ImpactAnalysis impact_;
  std::vector<Request> old_recordings_;  // Their traces are large, and seldom needed again.
  std::set<Violation> old_violations_;   // Found when first needed.
  bool has_read_old_traces_ = false;
  uint64_t trace_limit_;
  bool has_gap_ = false;
  std::set<std::string> changed_;  // Qualified functions.
  std::set<PatternSites> tried_;
  std::map<Violation, std::pair<Finding, bool>> violations_;  // And whether each is old.
  SelectionCounts counts_;
};

}  // namespace heddle
