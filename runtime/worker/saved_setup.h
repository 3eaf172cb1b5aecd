// What has to be known of an inner snapshot at the end of the set-up, for other requests to start from it.
#pragma once

#include "worker/scenario_run.h"
#include "world/findings.h"

namespace heddle::rt {

class SavedSetup {
 public:
  // Of the suspended execution, which is the first of its request.
  explicit SavedSetup(const Plan& plan);

  // Whether the execution that the Settings describe would come to the same state.
  bool fits(const Plan& plan) const;
  const Findings& findings() const { return findings_; }

 private:
  uint64_t hash_of_influences(const Plan& plan) const;

  PrefixProgress prefix_;
  bool has_threads_;
  uint64_t influences_;
  Findings findings_;
};

}  // namespace heddle::rt
