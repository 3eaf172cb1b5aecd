// Results that change with something other than the order of the calls: the clock, addresses, random numbers.
// No serial order has just the time and the heap of a concurrent execution, so they cannot be compared.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "classes/serial_orders.h"
#include "config/rules.h"

namespace heddle {

// What varies of one call's result. Its parts are the fields, the elements and the out-parameters.
class Variation {
 public:
  // Two results of the call that should have been the same.
  void learn(const CallResult& one, const CallResult& other);
  // Whether two results are the same in the parts that were never seen to vary.
  bool agree(const CallResult& one, const CallResult& other) const;

  std::set<Rule> causes;

 private:
  bool whole_ = false;
  std::map<size_t, std::set<size_t>> parts_;  // For each number of parts that a result had.
};

// By the index of the call. Only those that vary.
using Variations = std::map<uint32_t, Variation>;

// Runs serial orders of one test under other conditions, and compares.
class Experiments {
 public:
  // `plan` gives the limits and points. An experiment whose rule is off is not made.
  Experiments(EncodedScenario scenario, Plan plan, Runner runner, RuleSet rules = RuleSet());

  // Lets so much time pass before each call and each reading of the clock. Take it from Outcome::elapsed:
  // what only a longer time would change stays comparable.
  void vary_clock(uint64_t nanoseconds, Variations& found);
  // Moves what the calls from `first_call` on allocate, and gives them other random numbers.
  void vary_addresses(uint32_t first_call, Variations& found);

  // To the sample that later experiments run. False if it is there already.
  bool add_order(const Sequence& order);

 private:
  using Comparison = std::function<void(uint32_t call, const CallResult& plain, const CallResult& changed)>;

  void compare(const Plan& changed, const Comparison& take);
  std::set<uint32_t> differences(const Plan& changed);
  void blame(Rule cause, const Plan& changed, Variations& found);

  EncodedScenario scenario_;
  Plan plan_;
  Runner runner_;
  RuleSet rules_;
  std::shared_ptr<uint64_t> usual_events_ = std::make_shared<uint64_t>();  // Of an order in `plain_`.
  SerialOrders plain_;
  std::vector<Sequence> orders_;
  std::optional<std::set<uint32_t>> unrepeatable_;
  bool was_cut_off_ = false;
};

}  // namespace heddle
