#include "memory/races.h"

#include <algorithm>
#include <bit>

#include "base/modules.h"
#include "memory/heap.h"
#include "world/conflicts.h"
#include "world/findings.h"
#include "world/sites.h"
#include "world/sync.h"

namespace heddle::rt {

struct BenignRange {
  Range range;
  BenignRange* next;
};

namespace {

// Shadow memory is eight times the size of what it describes, so only the start of a huge copy is checked.
constexpr size_t kMaxCheckedRange = size_t{1} << 20;
constexpr size_t kMaxCheckedDeallocation = size_t{16} << 10;

bool is_benign(uintptr_t address) {
  for (const BenignRange* benign = process.benign_ranges; benign != nullptr; benign = benign->next) {
    if (benign->range.contains(address)) return true;
  }
  return false;
}

bool is_ordered_by_hidden_count(SiteId site) {
  return std::ranges::any_of(callers_of(self(), site), [](SiteId caller) {
    return (site_record(caller).flags & kSiteDropsHiddenReference) != 0;
  });
}

void report_race(const SiteAccess& earlier, const SiteAccess& later, uintptr_t granule) {
  if (is_ordered_by_hidden_count(later.site)) return;
  for (const SiteAccess& access : {earlier, later}) {
    const bool needs_point = !access.is_atomic && (site_attention[access.site] & kIsPoint) == 0;
    if (!needs_point) continue;
    settings.findings->want_point(site_record(access.site).identity);
    run.results_unreliable = true;
  }

  const uintptr_t address = granule + std::countr_zero<uint8_t>(earlier.bytes & later.bytes);
  const uint8_t site_flags = site_record(earlier.site).flags | site_record(later.site).flags;
  if ((site_flags & kSiteRacesIgnored) != 0 || is_benign(address)) return note_ignored_accesses();
  settings.findings->add_race(earlier, later, address);
}

void report_races(const Cell& cell, unsigned races, const SiteAccess& later, uintptr_t address) {
  for (; races != 0; races &= races - 1) {
    const int at = std::countr_zero(races);
    report_race({cell.accesses[at], cell.sites[at], false}, later, round_down(address, 8));
  }
}

void check_against_atomics(Cell& cell, const SiteAccess& later, uintptr_t address) {
  if (syncs_in(cell) == nullptr) cell.atomic_bytes = 0;
  for (const Sync* sync = syncs_in(cell); sync != nullptr; sync = sync->next) {
    known_atomics.forget(sync->address);
    const auto& [accesses, ticks, sites] = sync->accesses;
    for (unsigned at = 0; at < AtomicAccesses::kEntries; ++at) {
      if (accesses[at].conflicts_with(later) && ticks[at] > self().clock[accesses[at].thread])
        report_race({accesses[at], sites[at], true}, later, round_down(address, 8));
    }
  }
}

[[gnu::always_inline]] inline CellCheck check_plain(Cell& cell, uintptr_t address, const AccessShape& shape,
                                                    SiteId site) {
  const CellCheck check(cell, shape);
  if (check.races() != 0) report_races(cell, check.races(), {own_access(shape), site, false}, address);
  if ((cell.atomic_bytes & shape.bytes) != 0)
    check_against_atomics(cell, {own_access(shape), site, false}, address);
  return check;
}

}  // namespace

[[gnu::noinline]] void check_range(uintptr_t address, size_t size, bool writes, SiteId site) {
  if (run.has_joined_all()) return;
  const uintptr_t end = address + std::min(size, kMaxCheckedRange);
  while (address < end) {
    const size_t part = std::min(8 - address % 8, end - address);
    check_plain(cell_of(address), address, shape_of(address, part, writes), site).remember(site);
    address += part;
  }
}

[[gnu::always_inline]] bool check_atomic(Cell& cell, uintptr_t address, uint32_t size, bool writes,
                                         SiteId site) {
  const AccessShape& shape = shape_of(address, size, writes);
  cell.atomic_bytes |= shape.bytes;
  if (CellCheck(cell, shape_of(address, size, true)).conflicts() == 0) return true;
  report_races(cell, CellCheck(cell, shape).races(), {own_access(shape), site, true}, address);
  return false;
}

void check_deallocation(uintptr_t address, size_t size, SiteId site) {
  if (run.has_joined_all()) return known_atomics.forget_all();
  if (size > kMaxCheckedDeallocation) known_atomics.forget_all();
  const uintptr_t end = address + std::min(size, kMaxCheckedDeallocation);
  for (; address < end; address += 8) {
    Cell& cell = cell_of(address);
    for (const Sync* sync = syncs_in(cell); sync != nullptr; sync = sync->next)
      touch(Touch::Write, sync->address);
    check_plain(cell, address, shape_of(0, 8, true), site);
  }
}

void declare_benign(const volatile void* start, size_t size) {
  const Range range{address_of(start), address_of(start) + size};
  if (is_benign(range.start) && is_benign(range.end - 1)) return;
  process.benign_ranges = make_in_heap(BenignRange{range, process.benign_ranges});
}

}  // namespace heddle::rt
