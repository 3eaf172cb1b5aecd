// The sleeps and time-outs that a schedule cut short.
#pragma once

#include <cstdint>
#include <set>

#include "explore/explorer.h"

namespace heddle {

// Indices of Sleep and TimeOut events.
std::set<uint64_t> find_early_ends(const Execution& execution);

}  // namespace heddle
