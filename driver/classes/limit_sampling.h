// Serial orders under a far higher limit on spinning than the search has, at a cost that does not grow with
// their number. A call that spins for ever runs to that limit in every order, and there may be thousands.
#pragma once

#include <cstdint>

#include "classes/serial_orders.h"

namespace heddle {

// Runs serial orders with `low_idle_limit`, and a sample of those in which a call waits with their own
// limit too. Once the two differ, every order gets its own limit. A small test's sample is all its orders.
Runner sampling_high_limit(Runner runner, uint32_t low_idle_limit);

}  // namespace heddle
