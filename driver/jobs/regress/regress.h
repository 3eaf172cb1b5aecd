// heddle regress: two builds of one test program, and the faults that only the new one has.
#pragma once

#include <memory>

#include "config/search_options.h"
#include "explore/program.h"
#include "jobs/replayable.h"

namespace heddle {

// Returns the exit status. Without `uses_impact` it predicts over the whole program, as a baseline.
int regress(const Program& older, const Program& newer, const SearchOptions& options, bool uses_impact);

// For the schedule of an atomicity finding. Throws Error.
std::unique_ptr<Replayable> open_atomicity_replay(const Schedule& schedule, const SearchOptions& options,
                                                  Budget& budget);

}  // namespace heddle
