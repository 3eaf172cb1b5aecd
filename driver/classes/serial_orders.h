// What the calls of one test give when they are made one after another. Orders run on demand, and only once.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "heddle/abi/protocol.h"

namespace heddle {

using Runner = std::function<Response(const Request&)>;

// Calls are named by their index in Outcome::calls.
using Sequence = std::vector<uint32_t>;
// The calls of each thread.
using Layout = std::vector<Sequence>;
// Outcome::calls is indexed as in the whole scenario.
using RunsByOrder = std::map<Sequence, std::vector<Outcome>>;

Layout layout_of(const EncodedScenario& scenario);
// Indexed as Outcome::calls.
std::vector<ScenarioCall> calls_of(const EncodedScenario& scenario);

bool has_ended(const CallResult& call);
// In a serial order: it did not return before the next call had to start.
bool waited(const CallResult& call);
bool same_result(const CallResult& one, const CallResult& other);
// Any ending at which the program broke, as opposed to finishing, waiting or meeting a limit of Heddle's.
bool is_failure(Ending ending);

// For a serial order. A failure in a call that was waiting for another is a concurrent one even there.
bool fails_alone(const Outcome& outcome);

class SerialOrders {
 public:
  // One call, after the calls on the path to it have each run alone to their end.
  struct Node {
    std::vector<CallResult> results;  // More than one only if the class has threads of its own.
    bool blocks = false;
    bool undecided = false;  // An execution met a limit here.
    std::map<uint32_t, Node> next;

    bool always_blocks() const { return blocks && results.empty(); }
  };

  // One call, over all its Nodes.
  struct Tally {
    std::vector<CallResult> results;
    uint32_t blocked_nodes = 0;  // At which it never returned.

    bool blocks() const { return blocked_nodes > 0; }
  };

  // `layout` may leave calls of the scenario out, or give them to other threads.
  SerialOrders(const EncodedScenario& scenario, Layout layout, Plan plan, Runner runner);

  const Layout& layout() const { return layout_; }
  // The paths from here hold the prefix, an order and the suffix.
  const Node& start() const { return start_; }
  const std::vector<Tally>& each_call() const { return tallies_; }
  const RunsByOrder& runs() const { return runs_; }

  uint64_t schedules_of_each() const { return request_.plan.executions; }

  // These orders will be looked up instead of run. Keeps a reference.
  void reuse(const RunsByOrder& known) { known_ = &known; }
  // Runs, in one request, those that have not run yet.
  void run(const std::vector<Sequence>& orders);
  const std::vector<Outcome>& outcomes_of(const Sequence& order);

  // `order`, and then the calls that it lacks.
  Sequence completed(Sequence order) const;
  // Every order, or `limit` of them at random if there are more.
  std::vector<Sequence> all(size_t limit) const;
  SerialOrder threads_of(const Sequence& order) const;

 private:
  Sequence respecting_waits(Sequence left) const;
  Outcome in_scenario_terms(Outcome outcome) const;
  void add_path(const Sequence& order, const Outcome& outcome);

  Layout layout_;
  Request request_;
  Runner runner_;
  Sequence indices_;  // For each call of the request, its index in the whole scenario.
  std::map<uint32_t, uint16_t> thread_of_;
  std::multimap<uint32_t, uint32_t> waits_;  // A call, and one that it waits for.
  size_t call_count_;
  Node start_;
  std::vector<Tally> tallies_;
  RunsByOrder runs_;
  const RunsByOrder* known_ = nullptr;
};

}  // namespace heddle
