// Makes a schedule easier to read.
#pragma once

#include <functional>

#include "explore/worker.h"
#include "heddle/abi/protocol.h"

namespace heddle {

// Given the Response of one execution.
using StillShows = std::function<bool(const Response&)>;

// The same replay with as few weak choices, and then preemptions, as about `attempts` executions can find. If
// it is stopped, the best so far.
Request cut_preemptions(Worker& worker, Request replay, const StillShows& still_shows,
                        uint32_t attempts = 200);

}  // namespace heddle
