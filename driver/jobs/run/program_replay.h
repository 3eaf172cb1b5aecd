#pragma once

#include <memory>

#include "explore/schedule.h"
#include "jobs/replayable.h"

namespace heddle {

// For a schedule that has a program. Throws Error.
std::unique_ptr<Replayable> open_program_replay(const Schedule& schedule, const SearchOptions& options,
                                                Budget& budget);

}  // namespace heddle
