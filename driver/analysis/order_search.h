// Searches a failing test again under other memory models and stronger orders, without compiling it again.
//
// As AutoMO (Ou and Demsky, OOPSLA 2015) it strengthens the orders of a failing execution, and as VSync
// (Oberhauser and others, ASPLOS 2021) it then weakens each while the test still passes. Those check every
// execution; here a sample has to do where the test is too large for that.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "analysis/order_arguments.h"
#include "explore/explorer.h"

namespace heddle {

// What a search of the test has shown.
struct Failures {
  // A replay of each, by a key that is the same for failures that look alike.
  std::map<std::string, Request> replays;
  std::set<std::string> races;  // Of those keys.
  uint64_t executions = 0;
  uint64_t work = 0;  // In units of about one event.
  bool exhaustive = false;
};

// Runs the test under a plan, and judges it.
using TestRunner = std::function<Failures(const Plan&)>;

class OrderSearch {
 public:
  // `key` is that of the execution's failure. Keeps a reference to the first two.
  OrderSearch(const Explorer& explorer, const Execution& failing, std::string key, TestRunner run_test);

  // The strongest model under which a search shows the failure.
  MemoryModel strongest_model();
  // The weakest orders found under which it is gone. None if no order that the source spells removes it.
  std::optional<OrderedCalls::Patch> find_patch();

  // Of the last search that did not show it.
  uint64_t quiet_executions() const { return quiet_executions_; }
  bool was_exhaustive() const { return was_exhaustive_; }

 private:
  using Choice = std::vector<Orders>;  // For each of the calls.

  Plan plan_for(const Choice& choice, Plan plan) const;
  Failures run(const Plan& plan);
  void measure();
  template <class Counts>
  std::optional<Request> search(Plan plan, uint64_t executions, Counts counts);
  bool is_to_be_removed(const Failures& failures, const std::string& key) const;
  bool passes(const Choice& choice, uint64_t executions);
  Choice raised(bool to_sequential) const;
  bool collect_calls();
  void restore(Choice& choice, size_t begin, size_t end);
  void weaken(Choice& choice);

  const Explorer& explorer_;
  const Execution& failing_;
  std::string key_;
  TestRunner run_test_;
  Plan plan_;
  OrderedCalls calls_;
  std::vector<Plan> counterexamples_;
  std::set<std::string> lasting_;  // Keys of the failures that no order removes.
  uint64_t executions_ = 0;        // Of one search.
  uint64_t seed_ = 0;
  uint64_t work_ = 0;
  uint64_t quiet_executions_ = 0;
  bool was_exhaustive_ = false;
};

}  // namespace heddle
