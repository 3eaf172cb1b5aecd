// A trace with all that the analyses know of it. Built in linear time.
#pragma once

#include <vector>

#include "analysis/containers.h"
#include "analysis/happens_before.h"
#include "analysis/locations.h"
#include "analysis/locksets.h"
#include "analysis/units.h"

namespace heddle {

// Keeps references to the trace and the sites.
struct Recording {
  Recording(const Trace& trace, const SiteTable& sites)
      : trace(trace),
        sites(sites),
        events(unbroken_events(trace)),
        locks(events),
        order(events),
        locations(events, ContainerBlocks(trace, sites)),
        units(trace, sites) {}

  const Trace& trace;
  const SiteTable& sites;
  Events events;
  Locksets locks;
  HappensBefore order;
  Locations locations;
  Units units;
};

// What a reordering of a recording should bring about.
struct Goal {
  // Each `from` happens, and then its `to`.
  std::vector<HappensBefore::Edge> orders;
  // In the end the threads of these events all stand just before them.
  std::vector<EventIndex> poised;

  std::vector<EventIndex> events() const {
    std::vector<EventIndex> all = poised;
    for (const auto& [from, to] : orders) all.insert(all.end(), {from, to});
    return all;
  }
};

}  // namespace heddle
