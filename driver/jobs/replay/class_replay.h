#pragma once

#include <memory>

#include "explore/schedule.h"
#include "jobs/replayable.h"

namespace heddle {

// Rebuilds the harness of a schedule that has a recipe. Throws Error.
std::unique_ptr<Replayable> open_class_replay(const Schedule& schedule, const SearchOptions& options,
                                              Budget& budget);

}  // namespace heddle
