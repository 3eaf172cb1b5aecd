// The program's heap. Each thread allocates from its own arena, so addresses do not depend on the
// interleaving. Memory beyond an arena's top is zero, and a freed block is kept from reuse for as long as
// possible.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>

#include "base/modules.h"
#include "base/system.h"
#include "world/layout.h"

namespace heddle::rt {

// The heap map says of each granule how it may be used. 1 to 7: only so many of its first bytes.
enum GranuleState : uint8_t {
  kUsable = 0,
  kPadding = 0x80,
  kLiveHeader = 0x81,   // The granule before a block.
  kFreedHeader = 0x82,  //
  kFreed = 0x83,
};

struct BlockHeader {
  BlockHeader* next;  // In the quarantine or in a free list.
  uint64_t size;
  SiteId allocated_at;
  SiteId freed_at;
  uint64_t size_class;

  uintptr_t start() const { return address_of(this + 1); }
};

inline bool in_heap(uintptr_t address) { return address - layout::kHeap < layout::kHeapBytes; }

inline uint8_t* granule_state(uintptr_t address) {
  return pointer_to<uint8_t>(layout::kHeapMap - layout::kHeap / 8 + address / 8);
}

inline BlockHeader* header_of(uintptr_t block) { return pointer_to<BlockHeader>(block) - 1; }

void start_heap();

// Zeroed memory, or null beyond the memory limit.
void* allocate(size_t size, size_t alignment = 16);
// `block` must be live.
void deallocate(uintptr_t block);
// The nearest block that starts at or before this heap address, live or not.
const BlockHeader* block_before(uintptr_t address);
// Whether this heap address is below the top of its arena.
bool in_use(uintptr_t address);
bool allocation_was_refused();

// For the runtime's records that belong to the snapshot.
template <class T>
T* make_in_heap(const T& value) {
  void* block = allocate(sizeof(T));
  if (block == nullptr) fatal("the program is out of memory");
  return new (block) T(value);
}

// Sets aside all that has been allocated, for the snapshot to look after.
void freeze_heap();
// What has been set aside of this thread's arena, and of its part of the map. Both may be empty.
std::array<Range, 2> frozen_ranges(ThreadId thread);
// Likewise what the arena of this rank in World::used_arenas has grown by since it had this top, which is 0
// if it was unused.
std::array<Range, 2> ranges_beyond(uint32_t rank, uintptr_t earlier_top);
// Zeroes that, and gives each arena its earlier top. `tops` is by rank, and may end early.
void trim_heap(std::span<const uintptr_t> tops);

}  // namespace heddle::rt
