// Data races: two accesses to one byte, at least one a write and at most one atomic, that happens-before does
// not order. Each access is an epoch, as in FastTrack (Flanagan and Freund, PLDI 2009). Where FastTrack
// widens concurrent reads to a vector, a cell keeps four accesses as ThreadSanitizer does, so a fifth can
// hide a race in one execution, but never invent one.
#pragma once

#include <array>
#include <bit>
#include <cstddef>

#include "execution/sync.h"
#include "oracle/shadow.h"

namespace heddle::rt {

// What the check needs to know of an access, apart from its thread. As words that are laid out as Access is.
struct alignas(16) AccessShape {
  int32_t access;
  int32_t conflicting;
  int32_t uncovered;
  uint8_t bytes;
  uint8_t end;   // From the start of the granule.
  uint8_t home;  // The entry of a cell that it takes if it can.
};

// By whether it writes, its size less one, and its offset. Of what lies beyond the granule, nothing is kept.
inline constexpr auto kAccessShapes = [] {
  std::array<std::array<AccessShape, 64>, 2> shapes{};
  for (uint32_t index = 0; index < 128; ++index) {
    const uint32_t size = index / 8 % 8 + 1;
    const auto bytes = static_cast<uint8_t>(((1U << size) - 1) << index % 8);
    const uint8_t written = index < 64 ? 0 : bytes;
    shapes[index / 64][index % 64] = {std::bit_cast<int32_t>(Access{0, bytes, written}),
                                      std::bit_cast<int32_t>(Access{0, written, bytes}),
                                      ~std::bit_cast<int32_t>(Access{kNoThread, bytes, written}),
                                      bytes,
                                      static_cast<uint8_t>(index % 8 + size),
                                      static_cast<uint8_t>(index % 8 / 4 * 2 + (written == 0 ? 1 : 0))};
  }
  return shapes;
}();

inline const AccessShape& shape_of(uintptr_t address, size_t size, bool writes) {
  return kAccessShapes[static_cast<size_t>(writes)][(size - 1) * 8 + address % 8];
}

inline Access own_access(const AccessShape& shape) { return std::bit_cast<Access>(shape.access | self().id); }

// One access against the four of a cell. Which of them matter is as random as the schedule, so there is no
// branch on it. Results have one bit for each of the four.
class CellCheck {
 public:
  [[gnu::always_inline]] CellCheck(Cell& cell, const AccessShape& shape)
      : cell_(cell),
        shape_(shape),
        ticks_(vector(cell.ticks)),
        accesses_(vector(cell.accesses)),
        is_live_(ticks_ > static_cast<int32_t>(stale_tick)),
        is_unordered_(is_live_ & (ticks_ > self().clock.ticks_of(accesses_))) {}

  [[gnu::always_inline]] unsigned races() const {
    return lanes_of(is_unordered_ & has_any(shape_.conflicting));
  }
  [[gnu::always_inline]] unsigned conflicts() const {
    return lanes_of(is_live_ & has_any(shape_.conflicting));
  }

  // Whatever would race with one of these races with the new access too.
  [[gnu::always_inline]] unsigned superseded() const {
    return lanes_of(~(is_unordered_ | (is_live_ & has_any(shape_.uncovered))));
  }

  // In one of these entries. The branch keeps the next access from waiting for this one's result.
  [[gnu::always_inline]] void remember_among(unsigned entries, SiteId site) const {
    size_t at = shape_.home;
    if ((entries >> at & 1) == 0) [[unlikely]] {
      at = std::countr_zero(entries);
      asm volatile("");
    }
    // As whole vectors: a narrow store would stall the wide load of the next access.
    static constexpr Lanes kOnly[] = {{-1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, -1, 0}, {0, 0, 0, -1}};
    const Lanes ticks = blend_lanes(ticks_, static_cast<int32_t>(self().tick), kOnly[at]);
    const Lanes accesses = blend_lanes(accesses_, std::bit_cast<int32_t>(own_access(shape_)), kOnly[at]);
    vector(cell_.ticks) = ticks;
    vector(cell_.accesses) = accesses;
    cell_.sites[at] = site;
  }

  // Makes room, if need be.
  void remember(SiteId site) const;

 private:
  static Lanes& vector(void* array) { return *static_cast<Lanes*>(array); }
  Lanes has_any(int32_t bits) const { return (accesses_ & bits) != 0; }

  Cell& cell_;
  const AccessShape& shape_;
  Lanes ticks_;
  Lanes accesses_;
  Lanes is_live_;
  Lanes is_unordered_;
};

// The general case of a plain access, for any size, which also reports.
void check_range(uintptr_t address, size_t size, bool writes, SiteId site);

// For a plain access that lies within one granule. Returns false if it is a case for check_range.
[[gnu::always_inline]] inline bool check_granule(uintptr_t address, const AccessShape& shape, SiteId site) {
  Cell* cell = existing_cell_of(address);
  if (cell == nullptr) return false;
  const CellCheck check(*cell, shape);
  const unsigned superseded = check.superseded();
  if (check.races() != 0 || superseded == 0 || (cell->atomic_bytes & shape.bytes) != 0) return false;
  check.remember_among(superseded, site);
  return true;
}

// Against the plain accesses. Returns whether there are none that an atomic operation could race with.
bool check_atomic(Cell& cell, uintptr_t address, uint32_t size, bool writes, SiteId site);

// Freeing a block is a write to all of it.
void check_deallocation(uintptr_t address, size_t size, SiteId site);

void declare_benign(const volatile void* start, size_t size);

}  // namespace heddle::rt
