// Finds the deep states that are worth probing, and the tests that run through them. See repeats.h.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <unordered_set>
#include <vector>

#include "classes/prefix_tree.h"

namespace heddle {

class DeepStates {
 public:
  struct Found {
    PrefixTree::StateId state;
    std::vector<Step> next_calls;  // The rounds that follow, which a probe at random would miss.
  };

  // Keeps a reference to both. `longest_thread` bounds the calls of a test's thread.
  DeepStates(ClassUnderTest& subject, PrefixTree& tree, size_t longest_thread)
      : subject_(subject), tree_(tree), longest_thread_(longest_thread) {}

  // Whether no probe has taken this path before.
  bool is_new(const Probe& probe) const { return !behaviours_.contains(probe.behaviour); }
  // With the probes of any state.
  void learn(PrefixTree::StateId state, const std::vector<Probe>& probes);

  bool has_work() const;
  // Repeats one call. `covered` is by site. Adds to `work`.
  std::vector<Found> explore(const std::vector<bool>& covered, uint64_t& work);

  // One call beside the many that lead to a new path. Each is given once.
  bool has_test() const { return !tests_.empty(); }
  Scenario next_test();

 private:
  struct Origin {
    PrefixTree::StateId parent;
    Repeat repeat;
    uint32_t level;  // How many repeats lead to it.
  };

  void plan_tests(PrefixTree::StateId state, const Step& last);

  ClassUnderTest& subject_;
  PrefixTree& tree_;
  size_t longest_thread_;
  std::unordered_set<uint64_t> behaviours_;
  std::unordered_set<PrefixTree::StateId> started_;
  std::map<PrefixTree::StateId, Origin> origins_;
  std::deque<Origin> waiting_;
  std::deque<Scenario> tests_;
};

}  // namespace heddle
