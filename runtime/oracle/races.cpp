#include "oracle/races.h"

#include <algorithm>
#include <bit>

#include "execution/footprints.h"
#include "execution/heap.h"
#include "execution/sites.h"
#include "execution/sync.h"
#include "support/modules.h"
#include "worker/results.h"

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
    const bool needs_point = !access.is_atomic() && (site_attention[access.site] & kIsPoint) == 0;
    if (!needs_point) continue;
    settings.results->want_point(site_record(access.site).identity);
    run.results_unreliable = true;
  }

  const uintptr_t address = granule + std::countr_zero<uint8_t>(earlier.bytes & later.bytes);
  const uint8_t site_flags = site_record(earlier.site).flags | site_record(later.site).flags;
  if ((site_flags & kSiteRacesIgnored) != 0 || is_benign(address)) return;
  settings.results->add_race(earlier, later, address);
}

void report_races(const Cell& cell, unsigned races, const SiteAccess& later, uintptr_t address) {
  for (; races != 0; races &= races - 1) {
    const int at = std::countr_zero(races);
    report_race({cell.accesses[at], cell.sites[at]}, later, round_down(address, 8));
  }
}

}  // namespace

[[gnu::noinline]] void check_range(uintptr_t address, size_t size, AccessKind kind, SiteId site) {
  const uintptr_t end = address + std::min(size, kMaxCheckedRange);
  while (address < end) {
    const size_t part = std::min(8 - address % 8, end - address);
    Cell& cell = cell_of(address);
    const CellCheck check(cell, bytes_of(address, part), kind);
    report_races(cell, check.races(), {{self().id, bytes_of(address, part), kind}, site}, address);
    check.remember(site);
    address += part;
  }
}

void check_deallocation(uintptr_t address, size_t size, SiteId site) {
  const uintptr_t end = address + std::min(size, kMaxCheckedDeallocation);
  for (; address < end; address += 8) {
    Cell& cell = cell_of(address);
    for (const Sync* sync = syncs_in(cell); sync != nullptr; sync = sync->next)
      touch(Touch::Write, sync->address);
    report_races(cell, CellCheck(cell, 0xff, kPlainWrite).races(), {{self().id, 0xff, kPlainWrite}, site},
                 address);
  }
}

void declare_benign(const volatile void* start, size_t size) {
  const Range range{address_of(start), address_of(start) + size};
  if (is_benign(range.start) && is_benign(range.end - 1)) return;
  process.benign_ranges = make_in_heap(BenignRange{range, process.benign_ranges});
}

}  // namespace heddle::rt
