// Data races: two accesses to one byte, at least one a write and at most one atomic, that happens-before does
// not order. Each access is an epoch, as in FastTrack (Flanagan and Freund, PLDI 2009). Where FastTrack
// widens concurrent reads to a vector, a cell keeps four accesses as ThreadSanitizer does, so a fifth can
// hide a race in one execution, but never invent one.
#pragma once

#include <bit>
#include <cstddef>

#include "execution/execution.h"
#include "oracle/shadow.h"

namespace heddle::rt {

constexpr uint32_t kinds_conflicting_with(AccessKind kind) {
  if (kind == kPlainWrite) return kPlainRead | kPlainWrite | kAtomicRead | kAtomicWrite;
  if (kind == kPlainRead) return kPlainWrite | kAtomicWrite;
  return kind == kAtomicRead ? kPlainWrite : kPlainRead | kPlainWrite;
}

// Whatever would race with one of these races with an access of this kind too.
constexpr uint32_t kinds_superseded_by(AccessKind kind) {
  if (kind == kPlainWrite) return kPlainRead | kPlainWrite | kAtomicRead | kAtomicWrite;
  return kind == kAtomicRead ? kAtomicRead : kind | kAtomicRead;
}

inline uint8_t bytes_of(uintptr_t address, size_t size) { return ((1U << size) - 1) << address % 8; }

// One access against the four of a cell. Which of them matter is as random as the schedule, so there is no
// branch on it.
class CellCheck {
  using Lanes = int32_t __attribute__((vector_size(16), may_alias));

 public:
  [[gnu::always_inline]] CellCheck(Cell& cell, uint8_t bytes, AccessKind kind)
      : cell_(cell), bytes_(bytes << kBytesShift), kind_(kind) {
    const VectorClock& clock = self().clock;
    const auto known_of = [&](int at) { return static_cast<int32_t>(clock[cell.accesses[at].thread]); };
    const Lanes known{known_of(0), known_of(1), known_of(2), known_of(3)};
    is_live_ = vector(cell.ticks) > static_cast<int32_t>(stale_tick);
    is_unordered_ = is_live_ & (vector(cell.ticks) > known);
  }

  // One bit for each access that races with this one.
  [[gnu::always_inline]] unsigned races() const {
    const Lanes old = vector(cell_.accesses);
    return lanes_of(is_unordered_ & ((old & bytes_) != 0) &
                    ((old & shifted(kinds_conflicting_with(kind_))) != 0));
  }

  [[gnu::always_inline]] void remember(SiteId site) const {
    const Lanes old = vector(cell_.accesses);
    const auto tick = static_cast<int32_t>(self().tick);
    const int32_t who_and_how = self().id | shifted(kind_);
    // A loop over the bytes of a granule needs only one entry.
    const Lanes continues = (vector(cell_.sites) == static_cast<int32_t>(site)) &
                            (vector(cell_.ticks) == tick) & ((old & ~kBytesMask) == who_and_how);
    const int32_t not_covered = (kBytesMask & ~bytes_) | shifted(15 & ~kinds_superseded_by(kind_));
    const unsigned replaceable =
        lanes_of(~is_live_ | continues | (~is_unordered_ & ((old & not_covered) == 0)));
    // Failing that, any but a plain write, since everything races with one of those.
    const unsigned evictable =
        lanes_of((old & shifted(kPlainWrite)) == 0) & (15 << (run.steps + run.fuel) % 4);
    const int home = std::countr_zero(replaceable | evictable << 4 | 1U << 8) % 4;

    const Lanes is_home = Lanes{0, 1, 2, 3} == home;
    vector(cell_.accesses) = is_home ? (old & continues) | who_and_how | bytes_ : old;
    vector(cell_.ticks) = is_home ? Lanes{} + tick : vector(cell_.ticks);
    vector(cell_.sites) = is_home ? Lanes{} + static_cast<int32_t>(site) : vector(cell_.sites);
  }

 private:
  static constexpr int kBytesShift = 8 * offsetof(Access, bytes);
  static constexpr int32_t kBytesMask = 0xff << kBytesShift;

  static constexpr int32_t shifted(uint32_t kinds) {
    return static_cast<int32_t>(kinds << 8 * offsetof(Access, kind));
  }
  static Lanes& vector(void* array) { return *static_cast<Lanes*>(array); }

  Cell& cell_;
  int32_t bytes_;
  AccessKind kind_;
  Lanes is_live_;
  Lanes is_unordered_;
};

// The general case, for any size, which also reports.
void check_range(uintptr_t address, size_t size, AccessKind kind, SiteId site);

// For an access that lies within one granule.
[[gnu::always_inline]] inline void check_granule(Cell& cell, uintptr_t address, size_t size, AccessKind kind,
                                                 SiteId site) {
  const CellCheck check(cell, bytes_of(address, size), kind);
  if (check.races() != 0) [[unlikely]] {
    return check_range(address, size, kind, site);
  }
  check.remember(site);
}

// Freeing a block is a write to all of it.
void check_deallocation(uintptr_t address, size_t size, SiteId site);

void declare_benign(const volatile void* start, size_t size);

}  // namespace heddle::rt
