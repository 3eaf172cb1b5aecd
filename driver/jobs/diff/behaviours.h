// The set of things that one version of a class can do in one test.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "jobs/common/examine.h"

namespace heddle {

// The most telling first. Crashes are one sort, since undefined behaviour need not fail alike twice.
enum class Sort : uint8_t { Failure, Hang, Exception, NonLinearizable, Race, Results };

struct Behaviour {
  Sort sort = Sort::Results;
  std::string results;  // For Sort::Results: of every call that counts.

  auto operator<=>(const Behaviour&) const = default;
  void fields(auto& visit) { visit(sort, results); }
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

  // The most telling one that `other` lacks, or of this sort; null if there is none. Plain results count only
  // against a search that has finished.
  const std::pair<const Behaviour, Symptom>* beyond(const Behaviours& other,
                                                    std::optional<Sort> sort = {}) const;
};

// With StrategyKind::Auto: DPOR, and random schedules too if that does not finish. For tasks too.
Behaviours explore_behaviours(const ClassUnderTest& subject, Worker& worker, const Scenario& scenario,
                              Plan plan);

}  // namespace heddle
