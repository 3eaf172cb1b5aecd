// How shadow memory is stored. Only shadow.cpp and frozen_shadow.cpp need to know.
#pragma once

#include <span>

#include "world/shadow.h"

namespace heddle::rt {

struct Chunk {
  Cell common;  // Stands for every cell, while it has none of its own.
  Cell* cells;
  size_t index;
  uint32_t frozen_at;  // If not 0: it is as a snapshot had it when this was the stale_tick.
  bool is_pinned;      // A snapshot has pointers to its cells.

  std::span<Cell> distinct_cells() {
    return cells != nullptr ? std::span(cells, kCellsPerChunk) : std::span(&common, 1);
  }
};

std::span<Chunk> all_chunks();
// From now on `common` stands for its cells.
void release_cells(Chunk& chunk);
// No access may be current.
void remove_all_chunks();

// Whether it holds anything that is later than `stale`.
inline bool is_current(const Cell& cell, uint32_t stale) {
  const Lanes ticks = *reinterpret_cast<const Lanes*>(cell.ticks);
  return lanes_of(ticks > static_cast<int32_t>(stale)) != 0 || cell.syncs_stamp == stale;
}

}  // namespace heddle::rt
