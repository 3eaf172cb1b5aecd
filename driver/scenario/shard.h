// Shares generated tests out among shards that never talk to each other.
#pragma once

#include <cstdint>

#include "scenario/scenario.h"

namespace heddle {

// From 0. It depends only on the methods and arguments of the prefix and the threads, in any order of
// threads.
uint32_t shard_of(const Scenario& scenario, uint32_t shards);

}  // namespace heddle
