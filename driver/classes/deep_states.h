// Finds the deep states that are worth probing, and the tests that run through them. See repeats.h.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <unordered_set>
#include <vector>

#include "classes/prefix_tree.h"

namespace heddle {

// What a call has reached that none did before. New code is the better reason for a test.
enum class Novelty : uint8_t { Code, Path };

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
  // With the probes of any state, and the behaviours among them that were the first to reach some code.
  void learn(PrefixTree::StateId state, const std::vector<Probe>& probes,
             const std::set<uint64_t>& with_new_code);

  bool has_work() const;
  // Whether one of the last few repeats has led to new code.
  bool is_promising() const;
  // Repeats one call. `covered` is by site. Adds to `work`.
  std::vector<Found> explore(const std::vector<bool>& covered, uint64_t& work);

  // One call beside the many that lead to a new path. Each is given once.
  bool has_test(Novelty at_least) const { return !tests_.empty() && tests_.begin()->first <= at_least; }
  Scenario next_test();

 private:
  struct Origin {
    PrefixTree::StateId parent;
    Repeat repeat;
    uint32_t level;  // How many repeats lead to it.
  };

  void plan_tests(PrefixTree::StateId state, const Step& last, Novelty novelty);

  ClassUnderTest& subject_;
  PrefixTree& tree_;
  size_t longest_thread_;
  std::unordered_set<uint64_t> behaviours_;
  std::unordered_set<uint64_t> root_behaviours_;
  // A path that is known may lead further in an object of another size.
  std::set<std::pair<uint32_t, uint64_t>> paths_of_roots_;
  std::unordered_set<PrefixTree::StateId> started_;
  std::map<PrefixTree::StateId, Origin> origins_;
  std::multimap<uint32_t, Origin> waiting_;             // By cost.
  std::map<std::array<uint32_t, 3>, uint32_t> offers_;  // By root, level and operation.
  uint32_t misses_since_news_ = 0;
  std::multimap<Novelty, Scenario> tests_;
};

}  // namespace heddle
