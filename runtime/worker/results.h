// Gathers the distinct ways in which the executions of one request have ended.
#pragma once

#include <vector>

#include "base/index_map.h"
#include "world/findings.h"

namespace heddle::rt {

class Results {
 public:
  explicit Results(const Plan& plan) : findings_(plan) {}

  // Reads `conclusion`, and everything else as the execution left it.
  void add_execution(uint32_t serial_order);
  // For a forked execution that could not say how it ended.
  void add_lost_execution(int wait_status, uint32_t serial_order);

  bool has_failure() const { return has_failure_; }
  // Executions since the last that showed a new result, failure, race or site.
  uint64_t repeats() const { return repeats_; }
  // Then the request ends early. One that lacks memory is made again with more.
  bool is_full() const { return response_.outcomes.size() >= 20'000 || lacks_memory_; }
  Findings& findings() { return findings_; }
  Response& response() { return response_; }

 private:
  uint64_t hash_of_failure();
  void describe(Outcome& outcome) const;

  Findings findings_;
  Response& response_ = findings_.response();
  IndexMap outcome_ids_;
  IndexMap result_ids_;  // As those, but without which calls overlapped.
  std::vector<uint32_t> lowest_costs_;
  size_t races_with_choices_ = 0;
  IndexMap outputs_;
  size_t discoveries_ = 0;
  uint64_t repeats_ = 0;
  bool has_failure_ = false;
  bool lacks_memory_ = false;
};

}  // namespace heddle::rt
