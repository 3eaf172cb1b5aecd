// The shadow memory of a snapshot. Freezing makes every chunk take the slow path once. There, its current
// cells are saved, and from then on they are copied back for each execution. So a restore costs nothing for
// memory that only the set-up has touched, and the hooks have nothing more to test.
#pragma once

namespace heddle::rt {

struct Chunk;

void start_frozen_shadow();

// Takes the place of any earlier snapshot's.
void freeze_shadow();
// Before any use of a frozen chunk.
void thaw(Chunk& chunk);
// Brings back the snapshot's accesses, with their ticks as far above stale_tick as they were.
void restore_shadow();
// The snapshot is given up, and its accesses are old.
void drop_frozen_shadow();

}  // namespace heddle::rt
