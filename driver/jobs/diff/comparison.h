// Runs tests on both versions and reports what tells them apart: lines 6 to 24 of CONDIFF's figure 3
// (Terragni and Cheung, Differential Testing of Concurrent Classes).
//
// The paper's filter trusts serial traces, which never show a retry loop or a woken waiter. So here a share
// of the tests that it drops is checked all the same.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "jobs/diff/difference.h"
#include "jobs/diff/filter.h"
#include "jobs/diff/old_results.h"
#include "jobs/diff/sequential.h"
#include "report/reporter.h"

namespace heddle {

struct ComparisonOptions {
  bool filter = true;
  bool allow_fixes = false;    // And other results of concurrent calls that are no fault.
  bool allow_changes = false;  // Other results of serial calls too.
  bool notes_lines = false;    // For Scope::coverage.
};

struct ComparedTest {
  Both<Scenario> scenarios;
  Plan plan;  // But for its points and limits, which are each version's own.

  // Filled in by the comparison.
  Both<SerialRuns> serial = {};
  Both<Behaviours> behaviours = {};
  bool compared = false;  // Also if the filter settled it.
  bool checked = false;
  bool differs_serially = false;
};

class Comparison {
 public:
  Comparison(Versions& versions, const ComparisonOptions& options, Reporter& reporter);

  void compare(std::vector<ComparedTest>& tests);
  // Compares these tests with ever more schedules. True if it ran them all.
  bool compare_to_the_end(const std::vector<Both<Scenario>>& scenarios);
  // Drops the observations that one version lacks, and those that are known to differ without any
  // concurrency, which would hide all else.
  void drop_differing_observers(Version version, Scenario& scenario) const;
  // Adds those of the private members, as ConDiff's Definition 2 compares the state.
  void observe_state(Version version, Scenario& scenario) const;
  // Adds the counts to the report, and saves the old version's results.
  void finish();

 private:
  std::vector<ComparedTest*> run_serially(std::vector<ComparedTest>& tests);
  std::optional<SequentialDifference> sequential_difference(const ComparedTest& test);
  bool learns_differing_state(const ComparedTest& test);
  void drop_differing_state(Version version, Scenario& scenario) const;
  const std::string& signature_at(const ComparedTest& test, const SequentialDifference& difference) const;
  std::vector<ComparedTest*> filter(const std::vector<ComparedTest*>& tests);
  void check(std::vector<ComparedTest*> tests);
  Behaviours explore(Version version, Worker& worker, const ComparedTest& test) const;
  void take_sequential(const ComparedTest& test, const SequentialDifference& difference);
  void take_concurrent(const ComparedTest& test, Version side);
  std::string take(Difference difference, const Behaviours& theirs);
  bool has_enough() const;
  std::optional<std::string> known_id(const std::string& signature, const std::vector<std::string>& methods,
                                      uint64_t count);
  bool count_towards(const std::string& id, uint64_t count);
  void show(Finding finding);

  struct Known {
    std::vector<std::string> methods;
    std::string id;
  };

  Versions& versions_;
  ComparisonOptions options_;
  Reporter& reporter_;
  OldResults old_results_;
  std::unordered_set<uint64_t> traces_;
  std::set<std::string> differing_;        // Signatures.
  std::set<std::string> differing_state_;  // Likewise, of private members.
  std::map<std::string, std::vector<Known>> known_;
  std::map<std::string, int64_t> counts_;
  Both<std::set<Behaviour>> faults_;  // The races and failures of all tests so far.
  uint64_t dropped_ = 0;
  bool has_run_late_ = false;
  bool has_concurrent_difference_ = false;
};

}  // namespace heddle
