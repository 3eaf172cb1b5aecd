// Whether the old build has a fault too, so that a change is never blamed for what was already there.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "jobs/changes/fault_matching.h"
#include "report/finding.h"

namespace heddle {

inline constexpr const char* kAlreadyThere = "already in the old build";

enum class Presence : uint8_t {
  Shown,
  NotShown,
  NotTried,  // The job ended before the old build had run the finding's own schedule.
};

class OldBuild {
 public:
  // Keeps references. `budget` is the job's: its time is kept, and its executions are not spent.
  OldBuild(Explorer& explorer, const SiteMatching& matching, const FaultMatching& faults, Budget& budget);

  // The trace of a request made for the new build.
  Trace record(const Request& request);
  // The trace of the same order of steps as in an execution of the new build, as far as it fits.
  Trace follow(const Execution& execution);

  // Tries the finding's own schedule, then its order of steps, and then a search of at least `executions` in
  // all.
  Presence has(const Finding& finding, uint64_t executions);

  uint64_t executions() const { return executions_; }

 private:
  // A race or a hang, whose fault only a trace shows.
  struct Untraced {
    FindingKind kind;
    Request replay;
  };

  Request translated(Request request) const;
  Request guided_by(const Execution& execution, const Request& replay, uint64_t executions) const;
  BuildFault fault_in_new(const Finding& finding) const;
  void learn(const Request& request, const Response& response);
  void trace(const Untraced& untraced, const BuildFault& wanted);
  bool knows(const BuildFault& fault);
  void search(const BuildFault& fault, const Plan& like, uint64_t executions);

  Explorer& explorer_;
  const SiteMatching& matching_;
  const FaultMatching& fault_matching_;
  Budget& budget_;
  double seconds_to_search_;
  std::vector<SiteIdentity> points_;
  std::set<std::string> sketches_;
  std::vector<Untraced> untraced_;
  std::vector<BuildFault> faults_;
  uint64_t executions_ = 0;
  uint64_t searched_ = 0;  // Of those, at random.
  uint64_t plans_ = 0;
};

}  // namespace heddle
