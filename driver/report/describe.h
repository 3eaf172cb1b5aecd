// From what a worker saw to a Finding:
//
//   Finding sketch = sketch_failure(outcome, explorer.sites(), methods);
//   if (!reporter.is_new(sketch)) continue;
//   if (auto finding = confirm_failure(explorer, request, outcome, methods)) reporter.add(*finding,
//   sketch.id);
//
// A sketch's id is a key within one build and one job. The confirmed finding's id is that of its Fault.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "explore/explorer.h"
#include "explore/simplify.h"
#include "report/diagnose.h"
#include "report/finding.h"

namespace heddle {

using Methods = std::vector<std::string>;

// The Plan::idle_limit under which a livelock is believed.
inline constexpr uint32_t kConfirmingIdleLimit = 3'000'000;

// Cheap: just enough to tell whether it has been seen. The outcome must have a kind. Its fault is exact,
// but for a hang or a race.
Finding sketch_failure(const Outcome& outcome, const SiteTable& sites, const Methods& methods = {});
Finding sketch_race(const Race& race, const SiteTable& sites, const Methods& methods = {});

// Cuts preemptions, replays in a fresh process and describes what happened. None if it did not happen again,
// or if a livelock ended when it was given far longer. Not from within a task. Keeps to the time and
// outlasts Ctrl-C, as follow_up.h says: if it is stopped, the finding is as the search saw it, with a
// schedule but with no Finding::execution.
std::optional<Finding> confirm_failure(Explorer& explorer, const Request& found_by, const Outcome& outcome,
                                       const Methods& methods = {});
std::optional<Finding> confirm_race(Explorer& explorer, const Request& found_by, const Race& race,
                                    const Methods& methods = {});

// Makes a sketch the finding of a job that ended before `replay` could be run.
Finding as_first_seen(Finding sketch, const Request& replay);

// Whether a replay that ended as Livelock or Blocked still does under kConfirmingIdleLimit.
bool stays_stuck(Explorer& explorer, Request replay);

// For an execution that is already traced. Its outcome must have a kind; `race` is one of its races.
Finding describe_failure(const ExecutionPtr& execution, const Methods& methods = {});
Finding describe_race(const ExecutionPtr& execution, const Race& race, const Methods& methods = {});
// For what a job's own oracle found in an execution: non-linearizable, difference, atomicity.
Finding describe(FindingKind kind, std::string message, const ExecutionPtr& execution,
                 const Methods& methods);

// The schedule that follows the finding's for longest and ends well, traced; null if none is found at once.
// By default an execution ends well if it completes, and for a race if it does not race there.
ExecutionPtr nearest_passing(Explorer& explorer, const Finding& finding,
                             const StillShows& ends_well = nullptr);

bool same_sites(const Race& one, const Race& other);

}  // namespace heddle
