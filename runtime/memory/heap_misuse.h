// Use after free, heap overflow, double free and invalid free.
#pragma once

#include "base/arch/x86_64/machine.h"
#include "memory/heap.h"

namespace heddle::rt {

// `action` is how the message calls the access: "read", "write", "lock".
void check_heap_range(uintptr_t address, size_t size, const char* action, SiteId site);

HEDDLE_SELDOM inline void check_heap_closely(uintptr_t address, size_t size, const char* action,
                                             SiteId site) {
  check_heap_range(address, size, action, site);
}

// For at most eight bytes.
[[gnu::always_inline]] inline void check_heap(uintptr_t address, size_t size, const char* action,
                                              SiteId site) {
  if (in_heap(address) && (*granule_state(address) | *granule_state(address + size - 1)) != kUsable)
      [[unlikely]] {
    check_heap_closely(address, size, action, site);
  }
}

// Returns only if this is the start of a live block.
void check_freeable(uintptr_t block);

}  // namespace heddle::rt
