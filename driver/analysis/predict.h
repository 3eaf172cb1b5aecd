// --strategy predict: record an execution, let Z3 reorder it towards each candidate fault, and execute that.
#pragma once

#include <functional>
#include <vector>

#include "analysis/candidates.h"
#include "analysis/solver.h"
#include "explore/worker.h"

namespace heddle {

// In place of worker.run(request), for any request without serial orders. It makes at most Plan::executions;
// what the candidates leave of them goes to the request's own strategy. If Response::new_points is not empty,
// add them to the plan and ask again, as after a race.
Response predict(Worker& worker, const SiteTable& sites, const Request& request);

// ---- The parts, for jobs that have candidates of their own

// The one traced execution of a request: unpreempted, or else random.
Request recording_request(Request request, bool unpreempted);

// Follows the solver's order first, and strays from it in the further executions.
Request guided_request(Request request, std::vector<Waypoint> waypoints, uint64_t executions);

// Adds the outcomes, races and counts of a later request with the same points.
void merge_response(Response& total, Response part);

}  // namespace heddle
