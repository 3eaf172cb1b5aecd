#include "world/frozen_shadow.h"

#include <cstddef>

#include "base/mapped_array.h"
#include "world/chunks.h"
#include "world/footprint.h"

namespace heddle::rt {
namespace {

// Freezing visits every chunk, so those of one large execution must not stay for ever.
constexpr size_t kManyChunks = 2048;

constinit MappedArray<Cell> saved_cells;
constinit MappedArray<Cell*> saved_cell_places;
constinit MappedArray<Chunk*> merged_chunks;  // Of which `common` has been saved.
uint32_t stale_tick_of_snapshot;

[[gnu::always_inline]] inline void copy_shifted(Cell& to, const Cell& from, uint32_t shift) {
  static_assert(offsetof(Cell, ticks) == 0 && offsetof(Cell, syncs_stamp) == 48);
  const WideLanes all = WideLanes{} + static_cast<int32_t>(shift);
  const auto* halves = reinterpret_cast<const WideLanes*>(&from);
  reinterpret_cast<WideLanes*>(&to)[0] = halves[0] + (all & WideLanes{-1, -1, -1, -1});
  reinterpret_cast<WideLanes*>(&to)[1] = halves[1] + (all & WideLanes{0, 0, 0, 0, -1});
}

void forget_saved_cells() {
  saved_cells.clear();
  saved_cell_places.clear();
  merged_chunks.clear();
  footprint.saved_cells = 0;
}

}  // namespace

void start_frozen_shadow() {
  constexpr size_t kMaxSavedCells = size_t{1} << 32;
  saved_cells.start(kMaxSavedCells);
  saved_cell_places.start(kMaxSavedCells);
  merged_chunks.start(kMaxSavedCells);
}

void freeze_shadow() {
  forget_saved_cells();
  stale_tick_of_snapshot = stale_tick;
  for (Chunk& chunk : all_chunks()) {
    if (chunk.frozen_at == 0) chunk.frozen_at = stale_tick;
    chunk.is_pinned = false;
    if (chunk.cells != nullptr) ready_cells[chunk.index] = nullptr;
  }
}

void thaw(Chunk& chunk) {
  const size_t known = saved_cells.size();
  for (Cell& cell : chunk.distinct_cells()) {
    if (!is_current(cell, chunk.frozen_at)) continue;
    copy_shifted(saved_cells.add(), cell, stale_tick_of_snapshot - chunk.frozen_at);
    saved_cell_places.add() = &cell;
    copy_shifted(cell, cell, stale_tick - chunk.frozen_at);
  }
  chunk.frozen_at = 0;
  if (saved_cells.size() == known) return;
  chunk.is_pinned = chunk.cells != nullptr;
  if (chunk.cells == nullptr) merged_chunks.add() = &chunk;
  footprint.saved_cells = saved_cells.size() * (sizeof(Cell) + sizeof(void*));
}

void restore_shadow() {
  for (Chunk* chunk : merged_chunks) release_cells(*chunk);
  const uint32_t shift = stale_tick - stale_tick_of_snapshot;
  const Cell* saved = saved_cells.begin();
  for (Cell* place : saved_cell_places) copy_shifted(*place, *saved++, shift);
}

void drop_frozen_shadow() {
  forget_saved_cells();
  if (all_chunks().size() > kManyChunks) return remove_all_chunks();
  for (Chunk& chunk : all_chunks()) {
    chunk.frozen_at = 0;
    chunk.is_pinned = false;
  }
}

}  // namespace heddle::rt
