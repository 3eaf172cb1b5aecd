// Which events other threads could notice.
#pragma once

#include <cstdint>
#include <vector>

#include "heddle/abi/trace.h"

namespace heddle {

// For each event, whether its object is shared: from `begin` on, one thread changes it and another uses it,
// other than by being handed it at its start.
std::vector<bool> find_shared_events(const Trace& trace, uint64_t begin);

}  // namespace heddle
