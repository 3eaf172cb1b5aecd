// The order that a reordering of a trace has to keep: program order, creation and joining, wake-ups, and
// semaphores. Locks are left out, since critical sections can change places.
#pragma once

#include <vector>

#include "analysis/events.h"

namespace heddle {

class HappensBefore {
 public:
  struct Edge {
    EventIndex from;
    EventIndex to;
  };

  explicit HappensBefore(Events events);

  bool precedes(EventIndex one, EventIndex other) const;
  bool concurrent(EventIndex one, EventIndex other) const {
    return !precedes(one, other) && !precedes(other, one);
  }

  // Those between threads, sorted by `to`.
  const std::vector<Edge>& edges() const { return edges_; }

 private:
  // For each thread, 1 + its last event that is known to come before.
  using Clock = std::vector<EventIndex>;

  void find_edges();

  Events events_;
  std::vector<Edge> edges_;
  std::vector<Clock> clocks_{1};  // A thread gets a new one only where an edge arrives.
  std::vector<uint32_t> clock_of_;
};

}  // namespace heddle
