// Gathers what the executions of one request have shown.
#pragma once

#include <vector>

#include "execution/execution.h"
#include "execution/sites.h"
#include "oracle/shadow.h"
#include "support/index_map.h"

namespace heddle::rt {

class Results {
 public:
  void want_point(SiteIdentity identity);
  void add_race(const SiteAccess& earlier, const SiteAccess& later, uintptr_t address);
  void add_covered(SiteId site);

  // Reads `conclusion`, and everything else as the execution left it.
  void add_execution(uint32_t serial_order);
  // For a forked execution that could not say how it ended.
  void add_lost_execution(int wait_status, uint32_t serial_order);

  bool has_failure() const { return has_failure_; }
  // Beyond this many distinct outcomes the request ends early.
  bool is_full() const { return response_.outcomes.size() >= 20'000; }
  Response& response() { return response_; }

 private:
  uint64_t hash_of_failure();
  void describe(Outcome& outcome) const;

  Response response_;
  IndexMap outcome_ids_;
  std::vector<uint32_t> fewest_preemptions_;
  IndexMap race_ids_;
  std::vector<uint64_t> race_last_seen_;
  size_t races_with_choices_ = 0;
  IndexMap points_;
  IndexMap covered_;
  IndexMap outputs_;
  bool has_failure_ = false;
};

HEDDLE_SELDOM inline void cover_anew(SiteId site) {
  site_attention[site] &= ~kUncovered;
  if (settings.results != nullptr) settings.results->add_covered(site);
}

inline void cover(SiteId site) {
  if ((site_attention[site] & kUncovered) != 0) [[unlikely]] {
    cover_anew(site);
  }
}

}  // namespace heddle::rt
