// Findings for unserializable patterns that really executed, although nothing failed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/patterns.h"
#include "report/finding.h"

namespace heddle {

// Whether it is one of the fourteen patterns of atomic-set serializability, between two named units of work.
// Those that end in an atomic update are left out, since that is how lock-free code checks for interference.
bool is_violation(const AccessPattern& pattern, const Recording& recording);

// Two patterns with a name in common are taken for the same weakness, in whichever version.
std::vector<std::string> names_of(const AccessPattern& pattern, const Recording& recording);

// None if the execution does not show the pattern, or if the write that came between changed nothing.
std::optional<Finding> describe_violation(const ExecutionPtr& execution, const PatternSites& sites);
// For a replay: the same, for the pattern that the schedule names. Throws Error if it names none.
std::optional<Finding> describe_violation(const ExecutionPtr& execution, const Schedule& schedule);

}  // namespace heddle
