// Whether the old build has a fault too, so that a change is never blamed for what was already there.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "analysis/site_matching.h"
#include "report/finding.h"

namespace heddle {

inline constexpr const char* kAlreadyThere = "already in the old build";

class OldBuild {
 public:
  // Keeps references.
  OldBuild(Explorer& explorer, const SiteMatching& matching) : explorer_(explorer), matching_(matching) {}

  // The trace of a request made for the new build.
  Trace record(const Request& request);

  // Tries the finding's own schedule, then its order of steps, and then a search of at least `executions` in
  // all.
  bool has(const Finding& finding, uint64_t executions);

  uint64_t executions() const { return executions_; }

 private:
  Request translated(Request request) const;
  void learn(const Request& request, const Response& response);
  void search(const Finding& finding, uint64_t executions);
  bool knows(const Finding& finding) const;

  Explorer& explorer_;
  const SiteMatching& matching_;
  std::vector<SiteIdentity> points_;
  std::set<std::string> sketches_;
  std::set<std::string> faults_;  // Ids and looser names.
  uint64_t executions_ = 0;
  uint64_t searched_ = 0;  // Of those, at random.
  uint64_t plans_ = 0;
  double seconds_searched_ = 0;
};

}  // namespace heddle
