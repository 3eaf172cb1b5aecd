// Shadow memory: for every eight bytes of the program, its latest accesses and its synchronisation objects.
//
// Ticks keep rising from one execution to the next, so whatever an earlier one left here is recognisably old
// and nothing has to be cleared between them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "heddle/abi/trace.h"
#include "support/machine.h"

namespace heddle::rt {

struct Sync;

// One bit each, so that a mask can test for several.
enum AccessKind : uint8_t { kPlainRead = 1, kPlainWrite = 2, kAtomicRead = 4, kAtomicWrite = 8 };

struct Access {
  ThreadId thread;
  uint8_t bytes;  // One bit for each byte of the granule.
  AccessKind kind;

  bool writes() const { return (kind & (kPlainWrite | kAtomicWrite)) != 0; }
  bool is_atomic() const { return (kind & (kAtomicRead | kAtomicWrite)) != 0; }
};

// Four accesses, as parallel arrays so that one vector instruction looks at all of them.
struct alignas(64) Cell {
  static constexpr unsigned kAccesses = 4;

  uint32_t ticks[kAccesses];
  Access accesses[kAccesses];
  SiteId sites[kAccesses];
  uint32_t syncs_stamp;  // `syncs` is valid only if this is the current stale_tick.
  Sync* syncs;
};

struct SiteAccess : Access {
  SiteId site;
};

inline constexpr unsigned kChunkBits = 22;

// A tick up to this one belongs to an earlier execution.
inline constinit uint32_t stale_tick = 0;
inline constinit Cell** shadow_chunks = nullptr;

void start_shadow();
Cell* add_shadow_chunk(size_t index);

inline Cell& cell_of(uintptr_t address) {
  // A wild pointer must fault in the program's access, not here.
  const size_t index = (address & (kAddressLimit - 1)) >> kChunkBits;
  Cell* chunk = shadow_chunks[index];
  if (chunk == nullptr) [[unlikely]] {
    chunk = add_shadow_chunk(index);
  }
  return chunk[(address & ((1U << kChunkBits) - 1)) / 8];
}

// Makes every access so far old. Returns the first tick of the next execution.
uint32_t forget_accesses(uint32_t last_tick);
// For memory that starts a new life within one execution.
void forget_range(uintptr_t start, size_t size);

}  // namespace heddle::rt
