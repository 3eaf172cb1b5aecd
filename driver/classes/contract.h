// What a class promises, method by method, once the user's options have been matched to its model.
#pragma once

#include <cstdint>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "config/class_options.h"
#include "config/rules.h"
#include "scenario/model.h"
#include "scenario/scenario.h"

namespace heddle {

struct Promise {
  uint64_t roles = 0;  // One bit for each --one-thread that names the method.
  bool setup_only = false;
  bool may_fail = false;
  bool approximate = false;
  bool approximate_in_threads = false;
  bool observes = true;             // It may be called after the threads, for its result.
  bool allows_destruction = false;  // --destroy-after.
};

// The methods that an option's patterns name. Throws Error if one names none.
std::vector<uint32_t> methods_named(const ClassModel& model, const std::vector<std::string>& patterns,
                                    const std::string& option);

class Contract {
 public:
  // Keeps a reference to the model. Throws Error if an option names no method.
  Contract(const ClassModel& model, const ClassOptions& options);

  const Promise& of(uint32_t operation) const { return promises_[operation]; }
  ConsistencyModel consistency() const { return consistency_; }

  // Whether a thread may make this call.
  bool may_overlap(uint32_t operation) const;
  // Whether the scenario keeps to the roles and the set-up-only methods.
  bool keeps_roles(const Scenario& scenario) const;
  // And is valid, and keeps to the protocol.
  bool allows(const Scenario& scenario) const;

  // Between batches.
  void make_approximate_in_threads(uint32_t operation) { promises_[operation].approximate_in_threads = true; }

  const RuleSet& rules() const { return rules_; }
  bool uses(Rule rule) const { return rules_.has(rule); }
  // Records that a rule has left something of the operation out. Tasks may call it.
  void note(Rule rule, uint32_t operation) const;
  std::set<FiredRule> noted() const;

 private:
  bool keeps_keys_of_handles(const Scenario& scenario) const;

  const ClassModel* model_;
  std::vector<Promise> promises_;
  ConsistencyModel consistency_;
  RuleSet rules_;
  mutable std::mutex mutex_;
  mutable std::set<FiredRule> noted_;
};

}  // namespace heddle
