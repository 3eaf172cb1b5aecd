// Only one thread runs at a time, so the operations themselves are ordinary loads and stores.
#include <algorithm>
#include <cstring>

#include "execution/choices.h"
#include "execution/clock.h"
#include "execution/footprints.h"
#include "execution/recorder.h"
#include "hooks/access.h"
#include "oracle/happens_before.h"
#include "worker/results.h"

namespace heddle::rt {
namespace {

template <class Word>
struct [[gnu::packed, gnu::may_alias]] Unaligned {
  Word value;
};

uint64_t load_word(const void* address, size_t size) {
  if (size == 8) return static_cast<const Unaligned<uint64_t>*>(address)->value;
  if (size == 4) return static_cast<const Unaligned<uint32_t>*>(address)->value;
  if (size == 1) return *static_cast<const uint8_t*>(address);
  return static_cast<const Unaligned<uint16_t>*>(address)->value;
}

void store_word(void* address, size_t size, uint64_t value) {
  if (size == 8) {
    static_cast<Unaligned<uint64_t>*>(address)->value = value;
  } else if (size == 4) {
    static_cast<Unaligned<uint32_t>*>(address)->value = value;
  } else if (size == 1) {
    *static_cast<uint8_t*>(address) = value;
  } else {
    static_cast<Unaligned<uint16_t>*>(address)->value = value;
  }
}

uint64_t apply_update(AtomicUpdate operation, uint64_t old, uint64_t operand, size_t size) {
  const unsigned unused = 64 - 8 * size;
  const bool is_less = static_cast<int64_t>(old << unused) < static_cast<int64_t>(operand << unused);
  const auto fitted = [&](uint64_t value) { return value << unused >> unused; };
  switch (operation) {
    case AtomicUpdate::Exchange: return operand;
    case AtomicUpdate::Add: return fitted(old + operand);
    case AtomicUpdate::Subtract: return fitted(old - operand);
    case AtomicUpdate::And: return old & operand;
    case AtomicUpdate::Nand: return fitted(~(old & operand));
    case AtomicUpdate::Or: return old | operand;
    case AtomicUpdate::Xor: return old ^ operand;
    case AtomicUpdate::SignedMax: return is_less ? operand : old;
    case AtomicUpdate::SignedMin: return is_less ? old : operand;
    case AtomicUpdate::UnsignedMax: return std::max(old, operand);
    case AtomicUpdate::UnsignedMin: return std::min(old, operand);
  }
  return old;
}

// One atomic operation: announced and scheduled when it is made, and accounted for once its effect is known.
class AtomicAccess {
 public:
  [[gnu::always_inline]] AtomicAccess(const void* address, size_t size, EventKind intent, SiteId site)
      : address_(address_of(address)), size_(size), site_(site) {
    *__heddle_frame = site;
    cover(site);
    schedule({address_, site, intent});
    check_heap(address_, std::min<size_t>(size, 8), intent == EventKind::AtomicLoad ? "read" : "write", site);
  }

  [[gnu::always_inline]] void performed(EventKind kind, MemoryOrder order, uint64_t previous,
                                        uint64_t value) const {
    const bool writes = kind != EventKind::AtomicLoad;
    if (writes) note_change(previous != value);
    touch_memory(writes ? Touch::Write : Touch::Read, address_, size_);
    if ((self().attention & kTraced) != 0) [[unlikely]] {
      trace(kind, order, previous, value);
    }
    if (!run.races_possible) return;
    Cell& cell = cell_of(address_);
    if (kind != EventKind::AtomicStore) order_atomic_read(cell, address_, size_, order);
    // An atomic that is wider than a granule is known by its first.
    check_granule(cell, address_, std::min(size_, 8 - address_ % 8), writes ? kAtomicWrite : kAtomicRead,
                  site_);
    if (writes) order_atomic_write(cell, address_, size_, order, kind == EventKind::AtomicUpdate);
  }

 private:
  [[gnu::noinline]] void trace(EventKind kind, MemoryOrder order, uint64_t previous, uint64_t value) const {
    Event& event = settings.recorder->add(kind, address_, site_, value);
    event.previous = previous;
    event.size = size_;
    event.order = static_cast<uint8_t>(order);
  }

  uintptr_t address_;
  size_t size_;
  SiteId site_;
};

uint64_t digest(const void* bytes, size_t size) { return mix(0, {static_cast<const char*>(bytes), size}); }

void replace_wide(const AtomicAccess& access, EventKind kind, MemoryOrder order, void* address,
                  const void* value, size_t size) {
  const uint64_t previous = digest(address, size);
  std::memmove(address, value, size);
  access.performed(kind, order, previous, digest(address, size));
}

void read_wide(const AtomicAccess& access, MemoryOrder order, const void* address, void* result,
               size_t size) {
  const uint64_t value = digest(address, size);
  std::memcpy(result, address, size);
  access.performed(EventKind::AtomicLoad, order, value, value);
}

}  // namespace
}  // namespace heddle::rt

using heddle::EventKind;
using heddle::MemoryOrder;
using heddle::SiteId;
namespace rt = heddle::rt;

uint64_t __heddle_atomic_load(const void* address, uint32_t size, MemoryOrder order, SiteId site) {
  const rt::AtomicAccess access(address, size, EventKind::AtomicLoad, site);
  const uint64_t value = rt::load_word(address, size);
  access.performed(EventKind::AtomicLoad, order, value, value);
  return value;
}

void __heddle_atomic_store(void* address, uint32_t size, uint64_t value, MemoryOrder order, SiteId site) {
  const rt::AtomicAccess access(address, size, EventKind::AtomicStore, site);
  const uint64_t previous = rt::load_word(address, size);
  rt::store_word(address, size, value);
  access.performed(EventKind::AtomicStore, order, previous, value);
}

uint64_t __heddle_atomic_update(void* address, uint32_t size, heddle::AtomicUpdate operation,
                                uint64_t operand, MemoryOrder order, SiteId site) {
  const rt::AtomicAccess access(address, size, EventKind::AtomicUpdate, site);
  const uint64_t previous = rt::load_word(address, size);
  const uint64_t value = rt::apply_update(operation, previous, operand, size);
  rt::store_word(address, size, value);
  access.performed(EventKind::AtomicUpdate, order, previous, value);
  return previous;
}

heddle::CompareExchangeResult __heddle_atomic_compare_exchange(void* address, uint32_t size,
                                                               uint64_t expected, uint64_t desired,
                                                               MemoryOrder success, MemoryOrder failure,
                                                               uint32_t weak, SiteId site) {
  const rt::AtomicAccess access(address, size, EventKind::AtomicUpdate, site);
  const uint64_t previous = rt::load_word(address, size);
  const bool fails_spuriously = previous == expected && weak != 0 && rt::run.threads_alive > 1 &&
                                rt::choose(heddle::ChoiceKind::SpuriousFailure) != 0;
  if (previous != expected || fails_spuriously) {
    rt::run.results_unreliable |= fails_spuriously;
    access.performed(EventKind::AtomicLoad, failure, previous, previous);
    return {previous, 0};
  }
  rt::store_word(address, size, desired);
  access.performed(EventKind::AtomicUpdate, success, previous, desired);
  return {previous, 1};
}

void __heddle_atomic_load_wide(size_t size, const void* address, void* result, MemoryOrder order,
                               SiteId site) {
  rt::read_wide({address, size, EventKind::AtomicLoad, site}, order, address, result, size);
}

void __heddle_atomic_store_wide(size_t size, void* address, const void* value, MemoryOrder order,
                                SiteId site) {
  rt::replace_wide({address, size, EventKind::AtomicStore, site}, EventKind::AtomicStore, order, address,
                   value, size);
}

void __heddle_atomic_exchange_wide(size_t size, void* address, const void* value, void* result,
                                   MemoryOrder order, SiteId site) {
  const rt::AtomicAccess access(address, size, EventKind::AtomicUpdate, site);
  const uint64_t previous = rt::digest(address, size);
  // `result` may be `value`.
  std::memmove(result, value, size);
  std::swap_ranges(static_cast<char*>(result), static_cast<char*>(result) + size,
                   static_cast<char*>(address));
  access.performed(EventKind::AtomicUpdate, order, previous, rt::digest(address, size));
}

uint32_t __heddle_atomic_compare_exchange_wide(size_t size, void* address, void* expected,
                                               const void* desired, MemoryOrder success, MemoryOrder failure,
                                               SiteId site) {
  const rt::AtomicAccess access(address, size, EventKind::AtomicUpdate, site);
  if (rt::digest(address, size) != rt::digest(expected, size) || std::memcmp(address, expected, size) != 0) {
    rt::read_wide(access, failure, address, expected, size);
    return 0;
  }
  rt::replace_wide(access, EventKind::AtomicUpdate, success, address, desired, size);
  return 1;
}

// What the assembly will store is unknown, so it counts as a change.
void __heddle_atomic_assembly(void* address, uint32_t size, SiteId site) {
  const rt::AtomicAccess access(address, size, EventKind::AtomicUpdate, site);
  const uint64_t value = rt::load_word(address, std::min(size, 8U));
  access.performed(EventKind::AtomicUpdate, MemoryOrder::Sequential, value, value + 1);
}

// Every load reads the latest store, so a fence changes no value and need not be a scheduling point.
void __heddle_fence(MemoryOrder order, uint32_t between_threads, SiteId site) {
  if (between_threads == 0) return;
  if (rt::run.races_possible) rt::order_fence(order);
  if ((rt::self().attention & rt::kTraced) == 0) return;
  rt::settings.recorder->add(EventKind::Fence, 0, site, 0).order = static_cast<uint8_t>(order);
}

// The loop round it has a point of its own, or else it is a counted delay of up to thousands of pauses.
void __heddle_pause(SiteId site) {
  if (--rt::run.fuel <= 0) rt::refuel({0, site, EventKind::Read});
}

uint64_t __heddle_cycle_counter(SiteId site) {
  constexpr uint64_t kCyclesPerNanosecond = 3;
  return rt::read_clock(site) * kCyclesPerNanosecond;
}
