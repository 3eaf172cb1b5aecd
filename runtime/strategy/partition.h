// Divides a search tree among workers that never talk to each other: all of them walk its first few levels in
// full, and each subtree below belongs to the one that its path hashes to.
#pragma once

#include <bit>

#include "world/execution.h"

namespace heddle::rt {

class Partition {
 public:
  explicit Partition(const Plan& plan)
      : part_(plan.part), parts_(plan.parts), levels_(plan.parts > 1 ? 4 + std::bit_width(plan.parts) : 0) {}

  void begin() {
    level_ = 0;
    path_ = 0;
  }

  bool is_shared_level() const { return level_ < levels_; }

  void descend(uint32_t branch) {
    if (!is_shared_level()) return;
    path_ = mix(path_, branch);
    ++level_;
  }

  void prune_if_foreign() const {
    if (!is_shared_level() && !owns_path()) conclude({.exit = Exit::Pruned});
  }

  // An execution that ends within the shared levels is made by every worker, and counted by one.
  void end() const {
    if (!owns_path() && conclusion.exit == Exit::Ended) conclusion.exit = Exit::Pruned;
  }

 private:
  bool owns_path() const { return parts_ <= 1 || (path_ >> 32) % parts_ == part_; }

  uint32_t part_;
  uint32_t parts_;
  uint32_t levels_;
  uint32_t level_ = 0;
  uint64_t path_ = 0;
};

}  // namespace heddle::rt
