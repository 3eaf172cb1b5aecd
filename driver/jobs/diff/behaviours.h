// The set of things that one version of a class can do in one test.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "classes/examine.h"
#include "jobs/diff/versions.h"

namespace heddle {

// The most informative first.
enum class Sort : uint8_t { Failure, Hang, Exception, NonLinearizable, Race, Results };

struct Behaviour {
  Sort sort = Sort::Results;
  // The results of every call that counts; or the instructions that race or fail, which both versions name
  // alike. A hang, an exception and a wrong result show in the results too.
  std::string detail;

  auto operator<=>(const Behaviour&) const = default;
  void fields(auto& visit) { visit(sort, detail); }
};

struct Behaviours {
  // With an execution that shows each. For Sort::Results it is no fault, and its kind means nothing.
  std::map<Behaviour, Symptom> seen;
  bool finished = false;    // DPOR ran to its end.
  bool exhaustive = false;  // And no spin loop was cut short.
  bool fails_serially = false;
  uint64_t executions = 0;
  uint64_t events = 0;
  uint64_t work = 0;
  std::vector<SiteIdentity> points;
  std::vector<SiteId> covered;
  std::vector<SiteThread> site_threads;

  bool has_fault() const { return !seen.empty() && seen.begin()->first.sort != Sort::Results; }
};

// With StrategyKind::Auto: DPOR, and random schedules too if that does not finish. For tasks too.
Behaviours explore_behaviours(const Versions& versions, Version version, Worker& worker,
                              const Scenario& scenario, Plan plan);

// What `side` does and the other version does not, the most informative first. Of plain results there is one
// at most, and only against a search that has finished. Not from within a task: it traces races.
std::vector<Behaviour> only_in(Versions& versions, Version side, const Behaviours& ours,
                               const Behaviours& theirs);

}  // namespace heddle
