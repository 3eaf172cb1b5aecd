// The states that sequential calls can bring an object into, grown as in BALLERINA (Nistor et al., ICSE 2012,
// figure 3). Equivalent states are told by a fingerprint of the heap, not by equals(). The paper picks states
// at random; here those come first that new code led to, or that few different methods reach.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "classes/class_under_test.h"
#include "classes/footprint.h"
#include "classes/repeats.h"
#include "scenario/teardown.h"
#include "scenario/values.h"
#include "support/random.h"

namespace heddle {

inline constexpr size_t kMaxPrefixCalls = 10;

// One call, made alone after a prefix.
struct Probe {
  Step call;
  CallResult result;
  Ending ending = Ending::Completed;
  std::string message;
  bool refused = false;      // See Outcome::refused.
  bool is_too_long = false;  // It passed the limit on events.
  uint64_t fingerprint = 0;  // Of the state after it.
  uint64_t behaviour = 0;    // The same for calls of one method that take the same path and end alike.
  Footprint footprint;
  uint32_t threads = 0;  // That the class has started by its end.
  uint64_t work = 0;

  bool extends() const { return ending == Ending::Completed && result.status == CallStatus::Returned; }
  // Whether a test may make it: it may throw or block, but not crash.
  bool is_usable() const;
};

uint64_t behaviour_of(uint32_t operation, CallStatus status, const std::vector<SiteId>& sites);

struct ProbeOptions {
  Response* whole = nullptr;  // Receives the response, with the trace of all calls.
  bool traces_constructor = false;
  Teardown teardown = Teardown::Made;
  uint64_t event_limit = 0;  // If above the search's.
};

// `state` has only a prefix. For tasks too.
Probe probe(const ClassUnderTest& subject, Worker& worker, const Scenario& state, const Step& call,
            const ProbeOptions& options = {});

class PrefixTree {
 public:
  using StateId = uint32_t;

  // The order in which one search visits the states.
  class Queue {
    friend PrefixTree;
    std::set<std::pair<uint32_t, StateId>> by_cost_;
    StateId known_ = 0;
  };

  // Tries the constructors and keeps those that work. Throws Error if none does.
  PrefixTree(ClassUnderTest& subject, const ValuePool& values, Random& random);

  size_t size() const { return states_.size(); }
  // A prefix. The first states are the roots, the plainest first.
  Scenario scenario(StateId state) const;
  size_t depth(StateId state) const { return states_[state].depth; }  // The calls since its root.
  uint32_t root_of(StateId state) const { return states_[state].root; }
  // The constructor calls that work. None for a singleton or a module.
  const std::vector<Step>& constructors() const { return constructors_; }
  std::optional<Step> first_constructor() const;
  // The operations of which none does, each with the reason.
  const std::map<uint32_t, std::string>& failed_constructors() const { return failed_constructors_; }
  // What the project's own tests go on with in this state.
  std::vector<Step> example_calls(StateId state) const;
  bool starts_threads() const { return starts_threads_; }

  // The state that most deserves to be probed. It comes up again later.
  StateId next(Queue& queue) const;
  // Adds the state that the probe reached, unless it is known or too deep. A known one is returned again if
  // it has this parent.
  std::optional<StateId> grow(StateId parent, const Probe& probe);
  // Adds the state after so many rounds. next() never offers it, and nothing grows from it.
  StateId add_deep(StateId parent, const Repeat& repeat, uint32_t rounds);
  bool is_deep(StateId state) const { return states_[state].rounds > 1; }

 private:
  struct State {
    StateId parent;  // Of a root: itself.
    uint32_t root;
    uint32_t depth;
    Repeat repeat;
    uint32_t rounds = 1;
    uint64_t callbacks = 0;  // A hash of the steps that its callbacks make, which no fingerprint sees.
    std::optional<uint32_t> cost = {};  // None if it is deep.
  };

  void find_constructors(ClassUnderTest& subject, const ValuePool& values, Random& random);
  void add_example_roots(ClassUnderTest& subject);
  void add_root(Scenario start, uint32_t cost);
  uint32_t cost_of(StateId state);

  const ClassModel& model_;
  std::vector<Step> constructors_;
  std::map<uint32_t, std::string> failed_constructors_;
  bool starts_threads_ = false;
  std::vector<Scenario> roots_;
  std::vector<uint32_t> root_costs_;
  std::map<StateId, std::vector<Step>> example_calls_;
  std::vector<State> states_;
  std::unordered_set<uint64_t> fingerprints_;
  std::unordered_set<uint64_t> behaviours_;
  std::map<std::vector<uint32_t>, uint32_t> alike_;  // How many states have this root and these methods.
  std::map<std::pair<StateId, uint64_t>, StateId> children_;  // By parent and fingerprint.
};

}  // namespace heddle
