#include "world/saved_ticks.h"

#include "world/footprint.h"
#include "world/sync.h"

namespace heddle::rt {

void SavedTicks::start() { blocks_.start(ClockPool::kBytes / sizeof(Ticks)); }

void SavedTicks::save() {
  clear();
  stale_tick_ = stale_tick;
  for (uint32_t row = 0; row < 2 * run.slots_used; ++row) save(clock_pool.row(row), clock_pool.width);
  save(clock_pool.bottom(), clock_pool.top - clock_pool.bottom());
  footprint.saved_ticks = blocks_.size() * sizeof(Block);
}

void SavedTicks::clear() {
  blocks_.clear();
  footprint.saved_ticks = 0;
}

// Whatever an execution leaves in a block that is left out is old again for the next.
void SavedTicks::save(uint32_t* first, size_t count) {
  for (Ticks& ticks : std::span(reinterpret_cast<Ticks*>(first), count / ClockPool::kStep)) {
    if (__builtin_reduce_max(ticks) > static_cast<int32_t>(stale_tick)) blocks_.add() = {ticks, &ticks};
  }
}

void SavedTicks::restore() const {
  const uint32_t shift = stale_tick - stale_tick_;
  for (const auto& [ticks, place] : blocks_) *place = ticks + static_cast<int32_t>(shift);
  run.last_tick += shift;
  for (Thread& thread : std::span(threads, run.slots_used)) thread.tick += shift;
  for (Sync* sync = run.newest_sync; sync != nullptr; sync = sync->older) {
    sync->released_tick += shift;
    for (uint32_t& tick : sync->accesses.ticks) tick += shift;
  }
}

}  // namespace heddle::rt
