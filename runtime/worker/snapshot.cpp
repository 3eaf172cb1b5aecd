#include "worker/snapshot.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "memory/heap.h"
#include "schedule/context.h"
#include "world/output.h"

extern "C" void* __libc_stack_end;

namespace heddle::rt {
namespace {

constexpr size_t kMaxRegions = 16384;
constexpr size_t kMaxSavedBytes = size_t{64} << 30;
constexpr size_t kManyPages = 32;

struct SavedRange {
  void* place;
  const void* copy;
  size_t size;
};

Range regions[kMaxRegions];
size_t region_count;
bool is_protected;

// The first few are always restored: the main thread's stacks and thread-locals. The others are written
// pages.
SavedRange* saved_ranges;
size_t saved_count;
size_t fixed_count;
char* saved_bytes;
size_t saved_size;
size_t fixed_size;

constinit Thread saved_main_thread;
constinit ProcessState saved_process;
char* full_copy;

void save(Range range) {
  // At the same offset in a cache line, which makes the copy faster.
  char* copy = saved_bytes + round_up(saved_size, 64) + range.start % 64;
  std::memcpy(copy, pointer_to<void>(range.start), range.size());
  saved_ranges[saved_count++] = {pointer_to<void>(range.start), copy, range.size()};
  saved_size = copy + range.size() - saved_bytes;
}

void add_regions(std::span<const Range> ranges) {
  for (const Range range : ranges) {
    if (range.size() > 0) regions[region_count++] = range;
  }
}

// They lie on the process's first stack, below the name of its file. getopt and setenv write to them.
Range arguments_and_environment() { return {address_of(__libc_stack_end), getauxval(AT_EXECFN)}; }

Range pages_of(Range range) { return {round_down(range.start, kPageSize), round_up(range.end, kPageSize)}; }

void set_protection(Range range, int protection) {
  if (kernel(SYS_mprotect, pages_of(range).start, pages_of(range).size(), protection) != 0) {
    fatal("cannot change the protection of memory; raise vm.max_map_count");
  }
}

void protect_regions(int protection) {
  for (const Range region : std::span(regions, region_count)) set_protection(region, protection);
}

}  // namespace

void take_snapshot() {
  saved_ranges = reinterpret_cast<SavedRange*>(reserve(kMaxSavedBytes / kPageSize * sizeof(SavedRange)));
  saved_bytes = reserve(kMaxSavedBytes);
  saved_count = saved_size = region_count = 0;
  freeze_heap();
  for (uint32_t thread = 0; thread < host_count(); ++thread) add_regions(frozen_ranges(thread));
  for (const Module& module : modules()) {
    if (!module.is_runtime) add_regions(module.data);
  }

  Thread& main = threads[0];
  main.frame = __heddle_frame;
  saved_main_thread = main;
  saved_process = process;
  if (snapshot_is_restorable()) add_regions(std::array{arguments_and_environment()});
  const uintptr_t control_block = address_of(main.control_block);
  save({control_block - thread_local_bytes(), control_block});
  if (snapshot_is_restorable()) save({address_of(main.stack_pointer), address_of(main.frame + 1)});
  if (main.has_extras) save({address_of(&thread_extras[0]), address_of(&thread_extras[1])});
  fixed_count = saved_count;
  fixed_size = saved_size;
  freeze_output();
}

bool snapshot_is_restorable() { return layout::in_slot(0, address_of(saved_main_thread.stack_pointer)); }

void restore_snapshot() {
  for (const SavedRange& range : std::span(saved_ranges, saved_count)) {
    std::memcpy(range.place, range.copy, range.size);
  }
  reset_heap();
  reset_output();
  run.last_tick = std::max(run.last_tick, threads[0].tick);
  threads[0] = saved_main_thread;
  process = saved_process;
  __heddle_frame = saved_main_thread.frame;
}

void unprotect_snapshot() {
  if (is_protected) protect_regions(PROT_READ | PROT_WRITE);
  is_protected = false;
}

void protect_snapshot() {
  saved_count = fixed_count;
  saved_size = fixed_size;
  full_copy = nullptr;
  is_protected = true;
  protect_regions(PROT_READ);
}

void cool_snapshot() {
  if (saved_count > kManyPages) protect_snapshot();
}

bool note_first_write(uintptr_t address) {
  if (!is_protected) return false;
  const Range page = pages_of({address, address + 1});
  bool is_ours = false;
  for (const Range region : std::span(regions, region_count)) {
    if (!pages_of(region).contains(address)) continue;
    save({std::max(page.start, region.start), std::min(page.end, region.end)});
    is_ours = true;
  }
  if (is_ours) set_protection(page, PROT_READ | PROT_WRITE);
  return is_ours;
}

bool matches_full_copy() {
  const bool is_first = full_copy == nullptr;
  if (is_first) full_copy = reserve(kMaxSavedBytes);
  char* copy = full_copy;
  for (const Range region : std::span(regions, region_count)) {
    if (is_first) std::memcpy(copy, pointer_to<void>(region.start), region.size());
    if (std::memcmp(copy, pointer_to<void>(region.start), region.size()) != 0) return false;
    copy += region.size();
  }
  return true;
}

}  // namespace heddle::rt
