#include "memory/heap_misuse.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>

#include "base/text.h"
#include "world/execution.h"
#include "world/recorder.h"

namespace heddle::rt {
namespace {

[[noreturn]] void fail_in_block(const Text& message, SiteId site, const BlockHeader* block) {
  Conclusion details;
  if (block != nullptr) {
    details.address = block->start();
    details.other_site = block->freed_at != kNoSite ? block->freed_at : block->allocated_at;
  }
  fail(Ending::MemoryError, site, message, details);
}

[[gnu::noinline]] void report_bad_access(uintptr_t address, const char* action, SiteId site) {
  if (settings.allows_bad_access && settings.recorder != nullptr)
    return settings.recorder->add_bad_access(site);
  const BlockHeader* block = block_before(address);
  // The last bytes before a block are more likely its underflow than an overflow of the one before.
  const bool underflows = *granule_state(address) == kLiveHeader;
  if (underflows) block = header_of(round_up(address + 1, 8));

  Text message;
  const bool is_freed = block != nullptr && granule_state(block->start())[-1] == kFreedHeader;
  message << (is_freed ? "use after free: " : "heap overflow: ") << action;
  if (block != nullptr) {
    message << " at offset " << static_cast<int64_t>(address - block->start()) << " of a block of "
            << static_cast<int64_t>(block->size) << (block->size == 1 ? " byte" : " bytes");
  }
  fail_in_block(message, site, block);
}

// A long copy is checked this many bytes at a time.
constexpr size_t kStride = 512;

bool are_all_usable(uintptr_t start) {
  uint64_t states[kStride / 8 / sizeof(uint64_t)];
  std::memcpy(states, granule_state(start), sizeof states);
  return std::accumulate(std::begin(states), std::end(states), uint64_t{kUsable}, std::bit_or()) == kUsable;
}

}  // namespace

void check_heap_range(uintptr_t address, size_t size, const char* action, SiteId site) {
  if (!in_heap(address) || size == 0) return;
  const uintptr_t last = address + std::min(size, layout::kArenaBytes) - 1;
  uintptr_t granule = round_down(address, 8);
  while (granule + kStride <= last && are_all_usable(granule)) granule += kStride;
  for (; granule <= last; granule += 8) {
    const uint8_t state = *granule_state(granule);
    if (state == kUsable) continue;
    const uintptr_t first_bad = granule + (state < 8 ? state : 0);
    if (first_bad <= last) return report_bad_access(std::max(first_bad, address), action, site);
  }
}

void check_freeable(uintptr_t block) {
  const uint8_t state = in_heap(block - 8) && block % 16 == 0 ? granule_state(block)[-1] : uint8_t{kUsable};
  if (state == kLiveHeader) [[likely]] {
    return;
  }
  if (state == kFreedHeader) {
    fail_in_block(
        Text() << "double free of a block of " << static_cast<int64_t>(header_of(block)->size) << " bytes",
        caller_site(), header_of(block));
  }
  fail_in_block(Text() << "free of a pointer that malloc did not return", caller_site(),
                in_heap(block) ? block_before(block) : nullptr);
}

}  // namespace heddle::rt
