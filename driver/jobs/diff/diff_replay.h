#pragma once

#include <memory>

#include "explore/schedule.h"
#include "jobs/diff/versions.h"
#include "jobs/replayable.h"

namespace heddle {

void store_origins(const Origins& origins, Schedule& schedule);

// For the schedule of a difference: rebuilds both versions. Throws Error.
std::unique_ptr<Replayable> open_diff_replay(const Schedule& schedule, const SearchOptions& options,
                                             Budget& budget);

}  // namespace heddle
