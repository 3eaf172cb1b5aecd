// What is kept of a trace to guide a smaller test: which site each step ran, in order.
#pragma once

#include <cstdint>
#include <vector>

#include "explore/site_table.h"
#include "explore/worker.h"

namespace heddle {

// A place that no operation has. It holds back a call that was still running when the trace ended.
inline constexpr uint32_t kUnreachedPlace = 1;

// One execution with its calls, and without the accesses that are not scheduling points. Throws Error if even
// that is too long.
Response trace_steps(Worker& worker, Request replay);

struct TracedStep {
  size_t event;  // The first of the step.
  uint32_t disturbances;
};

std::vector<TracedStep> steps_of(const Response& traced);

uint32_t place_at(const SiteTable& sites, SiteId site);

// With a track for each call of a scenario's threads, or for each thread of a whole program.
std::vector<PastStep> past_steps_of_calls(const Response& traced, const SiteTable& sites);
std::vector<PastStep> past_steps_of_threads(const Response& traced, const SiteTable& sites);

}  // namespace heddle
