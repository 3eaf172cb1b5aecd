// ConCrash's test code generator (figure 5 of the paper): each state of the prefix tree, breadth first, with
// each call of the crashing method beside each other call. The states and the calls are those of `check`;
// this ranks them.
//
// Past the paper: tests wait in one queue by their penalty; one that passed comes back with a third thread or
// a further call; a dump of a hang is also tried as it stands; a call that counts towards a branch is
// repeated at once; and once the near states are done, every other state is taken by the tree's own
// preference, which reaches long prefixes sooner.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <unordered_set>
#include <vector>

#include "classes/generator.h"
#include "jobs/reproduce/pruning.h"

namespace heddle {

struct QueuedTest {
  uint32_t visit = 0;                          // Of a state.
  std::vector<std::vector<uint32_t>> threads;  // Indices into that visit's calls.
  uint32_t penalty = 0;
  uint32_t attempts = 0;
  bool is_variant = false;     // Of a test that passed. It stays with that one's shard.
  bool needs_recheck = false;  // Its rank assumes that the other call diverts the crashing one.
};

// A call that fails as pasted without any other thread.
struct SequentialFailure {
  Scenario scenario;
  Likeness likeness;
};

class TestGenerator {
 public:
  // Keeps references. The subject is the reproduction's.
  TestGenerator(const Reproduction& reproduction, ClassUnderTest& subject, StateSpace states,
                Pruning& pruning, bool ranks);

  // The most promising tests. First it visits as many states as the work so far allows. Empty if none came
  // up.
  std::vector<QueuedTest> next(size_t count);
  Scenario scenario(const QueuedTest& test) const;
  // Reads --scenario. Throws Error.
  Scenario parse(const GivenScenario& given) const;
  // The test did not fail as pasted. `finished` says that all its schedules were seen.
  void passed(QueuedTest test, bool finished, uint64_t work);

  const std::optional<SequentialFailure>& sequential_failure() const { return sequential_; }
  size_t states() const { return tree_.size(); }
  uint64_t candidates() const { return candidates_; }
  size_t best_depth() const { return best_depth_; }
  bool reached_point() const { return reached_point_; }
  // By operation: what the confinement stopped it from doing.
  const std::map<uint32_t, std::string>& refusals() const { return refusals_; }

 private:
  struct Visit {
    PrefixTree::StateId state;
    std::vector<Step> calls;         // That a thread may make.
    std::vector<uint32_t> mutators;  // Those of them that change something.
    std::vector<uint64_t> behaviours;
  };

  // The call that led to a state, as it ran in the state before.
  struct Arrival {
    uint64_t route;  // A hash of the paths that the calls of the whole prefix took.
    Step call;
    BranchDistances distances;
  };

  bool should_visit() const;
  bool demote_first_test();
  void visit_state();
  PrefixTree::StateId next_state();
  void digest(PrefixTree::StateId state, const std::vector<SequentialRun>& runs);
  void grow(PrefixTree::StateId state, const SequentialRun& run, bool interferes);
  void add_dump_test(uint32_t visit, bool plainest);
  bool may_crash(const Step& call) const;
  void enqueue(QueuedTest test);
  std::optional<QueuedTest> take(bool pruned_first);

  const Reproduction& reproduction_;
  ClassUnderTest& subject_;
  Pruning& pruning_;
  bool ranks_;
  Random& random_;
  ValuePool& values_;
  PrefixTree& tree_;
  Composer& composer_;
  PrefixTree::Queue tree_queue_;

  std::deque<PrefixTree::StateId> nearing_;  // Ahead of every level.
  std::deque<PrefixTree::StateId> level_;
  std::deque<PrefixTree::StateId> next_level_;  // Those that an interfering call led to go first.
  std::deque<PrefixTree::StateId> next_level_rest_;
  std::map<PrefixTree::StateId, Arrival> arrivals_;
  std::unordered_set<uint64_t> known_routes_;
  std::unordered_set<PrefixTree::StateId> visited_;
  std::vector<Visit> visits_;

  std::multimap<uint32_t, QueuedTest> queue_;  // By penalty, and then in order of arrival.
  std::unordered_set<uint64_t> known_tests_;
  uint64_t candidates_ = 0;
  uint64_t taken_ = 0;
  uint64_t probe_work_ = 0;
  uint64_t test_work_ = 0;

  std::optional<SequentialFailure> sequential_;
  size_t best_depth_ = 0;
  bool reached_point_ = false;
  std::map<uint32_t, std::string> refusals_;
};

}  // namespace heddle
