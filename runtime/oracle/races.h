// Data races: two accesses to one byte, at least one a write and at most one atomic, that happens-before does
// not order. Each access is an epoch, as in FastTrack (Flanagan and Freund, PLDI 2009). Where FastTrack widens
// concurrent reads to a vector, a cell keeps four accesses as ThreadSanitizer does, so a fifth can hide a race
// in one execution, but never invent one.
#pragma once

#include "execution/execution.h"
#include "oracle/shadow.h"

namespace heddle::rt {

void report_race(Access earlier, Access later, uintptr_t granule);
unsigned choose_eviction(const Cell& cell);

inline bool conflict(uint8_t flags, uint8_t other) {
  return ((flags | other) & kWrites) != 0 && (flags & other & kAtomic) == 0;
}

// Whatever would race with the old access races with the new one too.
inline bool supersedes(uint8_t flags, uint8_t old) {
  return (old & ~flags & kWrites) == 0 && (flags & ~old & kAtomic) == 0;
}

[[gnu::always_inline]] inline void check_granule(Cell& cell, uintptr_t address, uint8_t bytes, uint8_t flags,
                                                 SiteId site) {
  const Thread& thread = self();
  Access access{thread.tick, site, thread.id, bytes, flags};
  Access* home = nullptr;
#pragma clang loop unroll(disable)
  for (Access& old : cell.accesses) {
    if (old.tick <= stale_tick) {
      if (home == nullptr) home = &old;
      break;
    }
    if (old.thread != thread.id && old.tick > thread.clock[old.thread]) {
      if ((old.bytes & bytes) != 0 && conflict(flags, old.flags)) [[unlikely]] {
        report_race(old, {thread.tick, site, thread.id, bytes, flags}, address & ~uintptr_t{7});
      }
    } else if (home == nullptr) {
      // A loop over the bytes of a granule needs only one entry.
      if (old.site == site && old.tick == thread.tick && old.thread == thread.id && old.flags == flags) {
        access.bytes |= old.bytes;
      }
      if ((old.bytes & ~access.bytes) == 0 && supersedes(flags, old.flags)) home = &old;
    }
  }
  *(home != nullptr ? home : &cell.accesses[choose_eviction(cell)]) = access;
}

void check_range(uintptr_t address, size_t size, uint8_t flags, SiteId site);

[[gnu::always_inline]] inline void check_access(uintptr_t address, size_t size, uint8_t flags, SiteId site) {
  if (address % 8 + size <= 8) [[likely]] {
    check_granule(cell_of(address), address, ((1U << size) - 1) << address % 8, flags, site);
  } else {
    check_range(address, size, flags, site);
  }
}

// Freeing a block is a write to all of it.
void check_deallocation(uintptr_t address, size_t size, SiteId site);

void declare_benign(const volatile void* start, size_t size);

}  // namespace heddle::rt
