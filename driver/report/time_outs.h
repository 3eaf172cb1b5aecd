// The failures that are set aside because a time-out fired early, and what the summary says of them.
#pragma once

#include <cstdint>

#include "config/search_options.h"
#include "report/report.h"

namespace heddle {

void describe_time_outs(const SearchOptions& options, uint64_t executions_set_aside, Scope& scope);

}  // namespace heddle
