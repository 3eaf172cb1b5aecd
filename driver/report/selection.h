// Picks from a trace the few events that explain a finding.
#pragma once

#include <cstdint>
#include <vector>

#include "report/event_names.h"
#include "report/finding.h"

namespace heddle {

struct SelectedEvent {
  uint64_t event = 0;    // Index into Trace::events.
  uint64_t loops = 0;    // If not 0, this stands for so many more rounds of the events before it.
  uint64_t skipped = 0;  // Events that other threads could notice, left out just before this one.
};

// In the order of the trace. The finding must have an execution.
std::vector<SelectedEvent> select_events(const Finding& finding, const EventNames& names);
// Likewise, but the first few from this event on, whatever they have to do with the finding.
std::vector<SelectedEvent> select_events_from(uint64_t first, const Finding& finding,
                                              const EventNames& names);

}  // namespace heddle
