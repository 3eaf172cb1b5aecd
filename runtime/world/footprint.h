// The memory that a worker uses on an execution's behalf, which Plan::worker_memory bounds.
#pragma once

#include <cstddef>

namespace heddle::rt {

// In bytes. The World has the other sizes, and the driver limits a trace.
struct Footprint {
  size_t written_globals = 0;
  size_t shadow = 0;
  size_t saved_cells = 0;
  size_t saved_memory = 0;
  size_t saved_ticks = 0;
};

inline constinit Footprint footprint;

bool has_room_for(size_t bytes);
// Ends the execution if there is none.
void require_room_for(size_t bytes);

}  // namespace heddle::rt
