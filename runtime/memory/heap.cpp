#include "memory/heap.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "schedule/choices.h"
#include "world/execution.h"
#include "world/footprint.h"
#include "world/recorder.h"
#include "world/shadow.h"

namespace heddle::rt {
namespace {

constexpr size_t kSizeClasses = 16 + 4 * 30;
constexpr size_t kQuarantineBytes = size_t{16} << 20;
constexpr size_t kMaxMarkedBytes = size_t{1} << 20;  // Of a freed block, or of padding.
constexpr size_t kSmallBlockBytes = 256;             // Such blocks are left to the check of all limits.
constexpr size_t kTailPadding = 64;                  // Marked beyond the top, until the next block claims it.

constexpr auto& arenas = world.arenas;
constexpr auto& used_arenas = world.used_arenas;
constexpr HeapState& heap = world.common.heap;

ThreadId owner_of(uintptr_t address) { return (address - layout::kHeap) / layout::kArenaBytes; }

// After a frozen part it starts on a new page, both of the heap and of its map.
uintptr_t arena_start(ThreadId thread) {
  const uintptr_t frozen_top = arenas[thread].frozen_top;
  return frozen_top == 0 ? layout::arena(thread) : round_up(frozen_top, 8 * kPageSize);
}

// Steps of 16 bytes up to 256, and then four steps for each power of two.
size_t size_class_of(size_t size) {
  if (size <= 256) return size == 0 ? 0 : (size - 1) / 16;
  const size_t power = std::bit_width(size - 1) - 1;
  return 16 + (power - 8) * 4 + ((size - 1) >> (power - 2) & 3);
}

size_t capacity_of(size_t size_class) {
  if (size_class < 16) return (size_class + 1) * 16;
  return (5 + size_class % 4) << (size_class / 4 + 2);
}

void mark(uintptr_t start, size_t size, GranuleState state) {
  std::memset(granule_state(start), state, std::min(size, kMaxMarkedBytes) / 8);
}

// Expects the granules of the block itself to be usable.
void* commission(BlockHeader* header, size_t size, size_t size_class) {
  *header = {nullptr, size, caller_site(), kNoSite, size_class};
  const uintptr_t start = header->start();
  const uintptr_t padding = round_up(start + size, 8);
  constexpr uint8_t kHeaderStates[] = {kPadding, kPadding, kPadding, kLiveHeader};
  std::memcpy(granule_state(address_of(header)), kHeaderStates, sizeof kHeaderStates);
  if (size % 8 != 0) *granule_state(start + size) = size % 8;
  if (const size_t slack = start + capacity_of(size_class) - padding; slack != 0)
    mark(padding, slack, kPadding);
  heap.live_bytes += size;
  record(EventKind::Allocate, start, caller_site(), size);
  return pointer_to<void>(start);
}

BlockHeader* carve(size_t capacity, size_t alignment) {
  const ThreadId thread = self().id;
  Arena& arena = arenas[thread];
  if (arena.top == 0) {
    arena.top = arena_start(thread);
    used_arenas[heap.used_arena_count++] = thread;
  }
  const uintptr_t start = round_up(arena.top + sizeof(BlockHeader), alignment);
  if (start + capacity - layout::arena(thread) > layout::kArenaBytes - layout::kMegabyte) return nullptr;
  if (capacity > kSmallBlockBytes) require_room_for(capacity + capacity / 8);

  heap.carved_bytes += start + capacity - arena.top;
  std::memset(granule_state(arena.top), kUsable, kTailPadding / 8);
  if (alignment > 16) mark(arena.top, start - arena.top, kPadding);
  arena.top = start + capacity;
  std::memset(granule_state(arena.top), kPadding, kTailPadding / 8);
  return header_of(start);
}

void drain_quarantine(size_t limit) {
  if (heap.free_lists == nullptr) {
    heap.free_lists = scratch.allocate<BlockHeader*>(kSizeClasses);
    std::fill_n(heap.free_lists, kSizeClasses, nullptr);
  }
  while (heap.quarantined_bytes > limit) {
    BlockHeader* header = heap.oldest_freed;
    heap.oldest_freed = header->next;
    heap.quarantined_bytes -= capacity_of(header->size_class) + sizeof(BlockHeader);
    header->next = heap.free_lists[header->size_class];
    heap.free_lists[header->size_class] = header;
  }
}

// A quarantine finds use after free but hides ABA, so reuse is a choice of the schedule.
BlockHeader* recycle(size_t size_class, size_t alignment) {
  constexpr int kMostBlocksTried = 16;
  const size_t limit = reuses_at_once() ? 0 : kQuarantineBytes;
  if (heap.quarantined_bytes > limit) drain_quarantine(limit);
  if (heap.free_lists == nullptr) return nullptr;
  BlockHeader** link = &heap.free_lists[size_class];
  for (int tried = 0; *link != nullptr && ((*link)->start() & (alignment - 1)) != 0; link = &(*link)->next) {
    if (++tried == kMostBlocksTried) return nullptr;
  }
  BlockHeader* header = *link;
  if (header == nullptr) return nullptr;

  *link = header->next;
  const size_t capacity = capacity_of(size_class);
  // memset and not wipe where the snapshot has to see the write.
  if (heap.is_watched || header->start() < arenas[owner_of(header->start())].frozen_top) {
    std::memset(pointer_to<void>(header->start()), 0, capacity);
    std::memset(granule_state(header->start()), 0, capacity / 8);
  } else {
    wipe(pointer_to<void>(header->start()), capacity);
    wipe(granule_state(header->start()), capacity / 8);
  }
  if (run.races_possible) forget_range(header->start(), capacity);
  return header;
}

std::array<Range, 2> with_map(Range blocks) {
  return {blocks, Range{address_of(granule_state(blocks.start)), address_of(granule_state(blocks.end))}};
}

}  // namespace

void start_heap() { reserve(layout::kEnd - layout::kHeap, layout::kHeap); }

void* allocate(size_t size, size_t alignment) {
  BlockHeader* header = nullptr;
  const size_t size_class = size_class_of(size);
  if (size < layout::kArenaBytes && heap.live_bytes + size <= settings.memory_limit) {
    alignment = std::max<size_t>(alignment, 16);
    if (heap.quarantined_bytes + address_of(heap.free_lists) != 0) header = recycle(size_class, alignment);
    if (header == nullptr) header = carve(capacity_of(size_class), alignment);
  }
  if (header != nullptr) return commission(header, size, size_class);
  heap.refused = true;
  return nullptr;
}

void deallocate(uintptr_t block) {
  BlockHeader* header = header_of(block);
  record(EventKind::Free, block, caller_site(), header->size);
  header->freed_at = caller_site();
  header->next = nullptr;
  granule_state(block)[-1] = kFreedHeader;
  mark(block, round_up(header->size, 8), kFreed);
  heap.live_bytes -= header->size;

  (heap.quarantined_bytes == 0 ? heap.oldest_freed : heap.newest_freed->next) = header;
  heap.newest_freed = header;
  heap.quarantined_bytes += capacity_of(header->size_class) + sizeof(BlockHeader);
  if (heap.reuse == Reuse::NothingFreed && run.threads_alive > 1) heap.reuse = Reuse::Undecided;
}

const BlockHeader* block_before(uintptr_t address) {
  constexpr size_t kMaxDistance = size_t{64} << 20;
  const uintptr_t lowest = std::max(round_down(address, layout::kArenaBytes), address - kMaxDistance);
  for (uintptr_t at = round_down(address, 16); at > lowest; at -= 16) {
    const uint8_t state = granule_state(at)[-1];
    if (state == kLiveHeader || state == kFreedHeader) return header_of(at);
  }
  return nullptr;
}

bool in_use(uintptr_t address) {
  const Arena& arena = arenas[owner_of(address)];
  return address <= std::max(arena.top, arena.frozen_top);
}

bool allocation_was_refused() { return heap.refused; }

void freeze_heap() {
  for (const ThreadId thread : std::span(used_arenas, heap.used_arena_count)) {
    arenas[thread] = {0, arenas[thread].top + kTailPadding};
  }
  heap = {.live_bytes = heap.live_bytes, .carved_bytes = heap.carved_bytes};
}

std::array<Range, 2> frozen_ranges(ThreadId thread) {
  return with_map({layout::arena(thread), std::max(layout::arena(thread), arenas[thread].frozen_top)});
}

std::array<Range, 2> ranges_beyond(uint32_t rank, uintptr_t earlier_top) {
  const ThreadId thread = used_arenas[rank];
  return with_map({earlier_top == 0 ? arena_start(thread) : earlier_top + kTailPadding,
                   arenas[thread].top + kTailPadding});
}

void trim_heap(std::span<const uintptr_t> tops) {
  for (uint32_t rank = 0; rank < heap.used_arena_count; ++rank) {
    const uintptr_t earlier_top = rank < tops.size() ? tops[rank] : 0;
    if (arenas[used_arenas[rank]].top == earlier_top) continue;
    for (const Range range : ranges_beyond(rank, earlier_top))
      wipe(pointer_to<void>(range.start), range.size());
    arenas[used_arenas[rank]].top = earlier_top;
  }
}

}  // namespace heddle::rt
