// heddle regress: two builds of one test program, and the faults that only the new one has.
#pragma once

#include <memory>

#include "config/search_options.h"
#include "explore/program.h"
#include "jobs/replayable.h"

namespace heddle {

struct RegressOptions {
  bool uses_impact = true;  // Without, it predicts over the whole program, as a baseline.
  bool allow_untested = false;
};

// Returns the exit status.
int regress(const Program& older, const Program& newer, const RegressOptions& regress,
            const SearchOptions& options);

// For the schedule of an atomicity finding. Throws Error.
std::unique_ptr<Replayable> open_atomicity_replay(const Schedule& schedule, const SearchOptions& options,
                                                  Budget& budget);

}  // namespace heddle
