#include "world/footprint.h"

#include "base/text.h"
#include "world/execution.h"

namespace heddle::rt {

bool has_room_for(size_t bytes) {
  const size_t heap = world.common.heap.carved_bytes;
  const size_t heap_map = heap / 8;
  const size_t of_world =
      heap + heap_map + clock_pool.used_bytes() + scratch.used().size() + run.choice_count * sizeof(Choice);
  const size_t of_snapshots = footprint.saved_cells + footprint.saved_memory + footprint.saved_ticks;
  return bytes + of_world + footprint.written_globals + footprint.shadow + of_snapshots <=
         settings.worker_memory;
}

void require_room_for(size_t bytes) {
  if (has_room_for(bytes)) return;
  fail(Ending::LimitReached, caller_site(),
       Text() << "the execution needs more than " << static_cast<int64_t>(settings.worker_memory >> 20)
              << " MB; raise --memory",
       {.limit = Limit::Memory});
}

}  // namespace heddle::rt
