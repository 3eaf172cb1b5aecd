// Findings for unserializable patterns that really executed, although nothing failed.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "analysis/patterns.h"
#include "jobs/changes/fault_matching.h"
#include "report/finding.h"

namespace heddle {

// Whether it is one of the fourteen patterns of atomic-set serializability, between two named units of work.
// Those that end in an atomic update are left out, since that is how lock-free code checks for interference.
bool is_violation(const AccessPattern& pattern, const Recording& recording);

// What makes two patterns the same fault: the unit of work that is interrupted, and its own two accesses.
// Whoever comes between them has no part in it.
struct Violation {
  struct Access {
    bool writes = false;
    std::string variable;
    SiteIdentity instruction = 0;  // SiteMatching::key.

    auto operator<=>(const Access&) const = default;
  };

  std::string unit;
  std::array<Access, 2> accesses;

  auto operator<=>(const Violation&) const = default;
};

Violation violation_of(const AccessPattern& pattern, const Recording& recording, const SiteMatching& matching,
                       Version version);
// A name that only the old build has may have become one that only the new build has.
bool is_same_violation(const Violation& older, const Violation& newer, const FaultMatching& names);

// None if the execution does not show the pattern, or if the write that came between changed nothing.
std::optional<Finding> describe_violation(const ExecutionPtr& execution, const PatternSites& sites);
// For a replay: the same, for the pattern that the schedule names. Throws Error if it names none.
std::optional<Finding> describe_violation(const ExecutionPtr& execution, const Schedule& schedule);

}  // namespace heddle
