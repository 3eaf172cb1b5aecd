// Gathers what the executions of one request have shown.
#pragma once

#include <vector>

#include "execution/execution.h"
#include "execution/sites.h"
#include "oracle/shadow.h"
#include "support/index_map.h"
#include "worker/coverage.h"

namespace heddle::rt {

class Results {
 public:
  explicit Results(const Plan& plan) : coverage_(plan, response_) {}

  void want_point(SiteIdentity identity);
  void add_race(const SiteAccess& earlier, const SiteAccess& later, uintptr_t address);

  // Reads `conclusion`, and everything else as the execution left it.
  void add_execution(uint32_t serial_order);
  // For a forked execution that could not say how it ended.
  void add_lost_execution(int wait_status, uint32_t serial_order);

  bool has_failure() const { return has_failure_; }
  // Beyond this many distinct outcomes the request ends early.
  bool is_full() const { return response_.outcomes.size() >= 20'000; }
  Coverage& coverage() { return coverage_; }
  Response& response() { return response_; }

 private:
  uint64_t hash_of_failure();
  void describe(Outcome& outcome) const;

  Response response_;
  Coverage coverage_;
  IndexMap outcome_ids_;
  std::vector<uint32_t> fewest_preemptions_;
  IndexMap race_ids_;
  std::vector<uint64_t> race_last_seen_;
  size_t races_with_choices_ = 0;
  IndexMap points_;
  IndexMap outputs_;
  bool has_failure_ = false;
};

HEDDLE_SELDOM inline void cover_anew(SiteId site) {
  if (settings.results == nullptr || settings.results->coverage().add(site))
    site_attention[site] &= ~kUncovered;
}

// An annotation of the program's keeps accesses from the race check.
inline void note_ignored_accesses() {
  if (run.races_possible) settings.results->response().ignored_accesses = true;
}

inline void cover(SiteId site) {
  if ((site_attention[site] & kUncovered) != 0) [[unlikely]] {
    cover_anew(site);
  }
}

}  // namespace heddle::rt
