// Decides what to run next: more probes of the prefix tree, pairs of calls, or larger tests.
//
// BALLERINA (Nistor et al., ICSE 2012) draws two random calls after a random prefix. Here each state is
// probed with single calls first, and their footprints say which pairs could interfere and which of those are
// new. Larger tests grow from such pairs, and from tests that reached code which nothing had reached before.
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <vector>

#include "classes/composer.h"
#include "classes/deep_states.h"
#include "classes/examine.h"
#include "classes/expense.h"
#include "classes/pair_queue.h"

namespace heddle {

enum class Guidance : uint8_t { Guided, Blind };

struct Test {
  Scenario scenario;
  Plan plan;
  bool systematic = false;  // Small enough to try for all its schedules.
  Teardown teardown = Teardown::Made;
};

struct Effort {
  uint64_t executions = 0;
  uint64_t events = 0;  // Of those executions.
  uint64_t work = 0;    // Of judging them too.
};

using OperationPair = std::pair<uint32_t, uint32_t>;  // The lower first.

// The states of an object and the calls to make in them, for a second search to share.
struct StateSpace {
  Random& random;
  ValuePool& values;
  PrefixTree& tree;
  Composer& composer;
};

class Generator {
 public:
  // Tries the constructors. Throws Error if none works.
  Generator(ClassUnderTest& subject, Guidance guidance);

  // Only pairs with one of these methods are offered, and larger tests grow from those alone.
  void focus_on(std::set<uint32_t> operations) { focus_ = std::move(operations); }

  void leave_out(uint32_t operation, std::string reason) {
    method_stats_.forbid(operation, std::move(reason));
  }

  // The tests of one round. Empty if the round went into probes instead.
  std::vector<Test> next_round();
  // For each test of the round, in order.
  void learn(const Test& test, const std::vector<SiteId>& covered, Effort effort);
  // For a systematic one.
  void learn_whether_finished(bool finished);
  // A method that the confinement has stopped is not called again.
  void learn_refusals(const Scenario& scenario, const std::vector<Outcome>& outcomes);

  // Reads a --scenario, and gives it observations, and constructors that work. Throws Error.
  Scenario read_scenario(const GivenScenario& given);

  // A test of an earlier search. None if the contract forbids it now.
  std::optional<Test> adopt(Scenario scenario, uint64_t most_executions);

  StateSpace states() { return {random_, values_, tree_, composer_}; }
  const MethodStatsTable& method_stats() const { return method_stats_; }
  const PrefixTree& tree() const { return tree_; }
  const std::vector<bool>& covered() const { return covered_; }  // By SiteId.
  const std::set<OperationPair>& independent() const { return independent_; }

 private:
  enum Activity : uint8_t { kProbes, kPairs, kLarger, kDeep, kActivities };

  uint64_t measure_teardown();
  Teardown teardown_for(const Scenario& scenario);
  Activity choose_activity();
  void charge(Activity activity, uint64_t work);
  void probe_states(size_t count);
  void probe_deep_states();
  void survey_states(const std::vector<PrefixTree::StateId>& states, std::vector<std::vector<Step>> calls);
  bool allow_long_calls(PrefixTree::StateId state, const std::optional<Survey>& survey);
  void absorb(PrefixTree::StateId state, const Survey& survey);
  bool fails_through_callback(const Survey& survey) const;
  void plan_crossed_tests(PrefixTree::StateId state, const Survey& survey);
  bool cover(const std::vector<SiteId>& sites);
  // True, with probability 0.998, if any call is expensive.
  bool skips_expensive(const std::vector<Step>& calls);
  bool in_focus(uint32_t operation) const { return focus_.empty() || focus_.contains(operation); }
  bool is_ours(const Scenario& scenario) const;

  bool has_deep_test(Novelty at_least = Novelty::Path) const;
  Scenario next_test();
  Scenario rare_code_test();
  Scenario larger_test();
  Scenario lifetime_test();
  std::optional<Scenario> window_test();
  Scenario blind_test();
  Scenario with_pair(const CallPair& pair) const;
  Shape random_shape();
  bool is_worth_covering(const Scenario& scenario);
  Plan plan_for(const Scenario& scenario, uint64_t most_executions);

  ClassUnderTest& subject_;
  Guidance guidance_;
  Random random_;
  ValuePool values_;
  PrefixTree tree_;
  PrefixTree::Queue tree_queue_;
  DeepStates deep_;
  MethodStatsTable method_stats_;
  Composer composer_;
  Expense expense_;
  PairQueue pairs_;
  PairQueue deep_pairs_;
  PairQueue further_deep_pairs_;  // Their paths are new, but none of their code.
  PairQueue windows_;             // The second call writes what the first reads twice. They are only sampled.
  Shape most_;
  bool owns_threads_;
  bool has_long_teardown_ = false;
  std::set<uint32_t> focus_;

  std::vector<PrefixTree::StateId> probed_;
  std::set<PrefixTree::StateId> visited_;
  std::vector<Scenario> corpus_;
  std::vector<Scenario> crossed_tests_;
  std::map<uint32_t, uint32_t> crossed_tests_of_;  // By method.
  std::vector<std::pair<PrefixTree::StateId, Step>>
      first_to_reach_;  // Probes that were the first to reach some code.
  std::vector<bool> covered_;
  std::set<OperationPair> independent_;

  Activity activity_ = kProbes;
  std::array<uint64_t, kActivities> clocks_ = {};  // The work that each has had, over its weight.
  std::array<uint64_t, kActivities> round_sizes_ = {1, 1, 1, 1};
  uint64_t round_work_ = 0;
  uint64_t deep_search_work_ = 0;
  uint64_t deep_test_work_ = 0;
  uint64_t events_per_execution_ = 200;
  uint64_t probes_since_news_ = 0;
  uint64_t larger_tests_ = 0;
  uint64_t lifetime_tests_ = 0;
  uint64_t plans_ = 0;
  double share_finished_ = 1;  // Of the recent systematic tests.
};

}  // namespace heddle
