// The experiments of variation.h, for jobs that compare whole results and have no Judge.
#pragma once

#include <cstdint>
#include <vector>

#include "classes/serial_orders.h"

namespace heddle {

// Both are sorted. `plan` gives the limits and points.
Sequence clock_dependent_calls(const EncodedScenario& scenario, Plan plan, const Runner& runner,
                               uint64_t nanoseconds);
// On any address, those of the objects included, or on random numbers.
Sequence address_dependent_calls(const EncodedScenario& scenario, Plan plan, const Runner& runner);

uint64_t longest_elapsed(const std::vector<Outcome>& outcomes);

}  // namespace heddle
