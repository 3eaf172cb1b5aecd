// Which results of a test change with the passing of time alone, as those of a rate limiter or of a cache
// whose entries expire. No serial order takes just as long as a concurrent execution, so they cannot be
// compared.
#pragma once

#include <cstdint>
#include <vector>

#include "jobs/common/serial_orders.h"

namespace heddle {

// The calls that end otherwise, in some serial order, once `nanoseconds` pass before every call. Take them
// from Outcome::elapsed: what only a longer time would change stays comparable. `plan` gives the limits and
// points.
Sequence clock_dependent_calls(const EncodedScenario& scenario, Plan plan, const Runner& runner,
                               uint64_t nanoseconds);

uint64_t longest_elapsed(const std::vector<Outcome>& outcomes);

}  // namespace heddle
