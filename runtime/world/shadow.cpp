#include "world/shadow.h"

#include <algorithm>

#include "base/system.h"
#include "world/known_atomics.h"
#include "world/vector_clock.h"

namespace heddle::rt {
namespace {

constexpr size_t kChunkBytes = size_t{1} << kChunkBits;
constexpr size_t kCellsPerChunk = kChunkBytes / 8;
constexpr size_t kMaxChunks = size_t{1} << 17;  // Half a terabyte of touched memory.

Cell* shadow_cells;
size_t shadow_chunk_count;

}  // namespace

void start_shadow() {
  clock_pool.start();
  shadow_chunks = reinterpret_cast<Cell**>(reserve((kAddressLimit >> kChunkBits) * sizeof(void*)));
  shadow_cells = reinterpret_cast<Cell*>(reserve(kMaxChunks * kCellsPerChunk * sizeof(Cell)));
}

HEDDLE_SELDOM Cell* add_shadow_chunk(size_t index) {
  if (shadow_chunk_count == kMaxChunks) fatal("the program touches too much memory to shadow");
  return shadow_chunks[index] = shadow_cells + shadow_chunk_count++ * kCellsPerChunk;
}

uint32_t forget_accesses(uint32_t last_tick) {
  known_atomics.forget_all();
  stale_tick = std::max(stale_tick, last_tick) + 1;
  // Leaves room for the longest execution before the ticks wrap.
  if (stale_tick > INT32_MAX / 2) {
    clock_pool.forget();
    wipe(shadow_cells, shadow_chunk_count * kCellsPerChunk * sizeof(Cell));
    stale_tick = 1;
  }
  return stale_tick + 1;
}

void forget_range(uintptr_t start, size_t size) {
  known_atomics.forget_all();
  const uintptr_t end = round_up(start + size, 8);
  while (start < end) {
    const uintptr_t stop = std::min(end, round_down(start, kChunkBytes) + kChunkBytes);
    if (shadow_chunks[start >> kChunkBits] != nullptr)
      wipe(&cell_of(start), (stop - start) / 8 * sizeof(Cell));
    start = stop;
  }
}

}  // namespace heddle::rt
