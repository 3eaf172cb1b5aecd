// What happens at a plain access.
#pragma once

#include "execution/scheduler.h"
#include "execution/sites.h"
#include "oracle/heap_misuse.h"
#include "oracle/races.h"

namespace heddle::rt {

// The general case, for any size and any site.
void access_range(uintptr_t address, size_t size, bool writes, SiteId site);

// A write to the thread's own stack is most likely a loop counter, and ends no other thread's spin.
inline void note_write(uintptr_t address) { note_change(!layout::in_slot(self().id, address)); }

template <bool kIsWrite>
[[gnu::always_inline]] inline void access_word(uintptr_t address, uint32_t size, SiteId site) {
  const AccessShape& shape = shape_of(address, size, kIsWrite);
  if ((site_attention[site] | self().attention) != 0 || run.fuel <= 1 || shape.end > 8) [[unlikely]] {
    return access_range(address, size, kIsWrite, site);
  }
  if (in_heap(address)) {
    const uint8_t state = *granule_state(address);
    if (state != kUsable && (state >= 8 || shape.end > state)) [[unlikely]] {
      return access_range(address, size, kIsWrite, site);
    }
  }
  if (run.races_possible && !check_granule(address, shape, site)) [[unlikely]] {
    return access_range(address, size, kIsWrite, site);
  }
  --run.fuel;
  if (kIsWrite) note_write(address);
  *__heddle_frame = site;
}

// Between these the running thread's plain accesses are left alone. They nest.
void begin_quiet();
void end_quiet();

}  // namespace heddle::rt
