// Where stacks and heaps lie. Addresses reach behaviour (they are hashed, and locks are ordered by them), so
// each depends on nothing but its thread.
#pragma once

#include <cstddef>
#include <cstdint>

#include "heddle/abi/protocol.h"

namespace heddle::rt::layout {

inline constexpr size_t kMegabyte = size_t{1} << 20;

// Nothing lies here. These addresses stand for the simulated kernel's descriptors and objects.
inline constexpr uintptr_t kDescriptors = 0x0800'0000'0000;
inline constexpr uintptr_t kKernelObjects = 0x0900'0000'0000;

// A thread's slot, upwards: a guard, its stack, its shadow stack, and its host's stack and control block.
inline constexpr uintptr_t kSlots = 0x1000'0000'0000;
inline constexpr size_t kSlotBytes = 128 * kMegabyte;
inline constexpr size_t kDefaultStackBytes = 8 * kMegabyte;
inline constexpr size_t kMaxStackBytes = 64 * kMegabyte;
inline constexpr size_t kStackTop = 80 * kMegabyte;

// The shadow stacks of the program's own fibers.
inline constexpr uintptr_t kFiberFrames = kSlots + kMaxThreads * kSlotBytes;
inline constexpr size_t kFiberFrameBytes = kMegabyte;
inline constexpr size_t kMaxFibers = 16384;

inline constexpr uintptr_t kHeap = 0x2000'0000'0000;
inline constexpr size_t kArenaBytes = size_t{16} << 30;
inline constexpr size_t kHeapBytes = kArenaBytes * kMaxThreads;
inline constexpr uintptr_t kHeapMap = kHeap + kHeapBytes;  // One byte for every eight of the heap.
inline constexpr uintptr_t kEnd = kHeapMap + kHeapBytes / 8;

// Without an offset of its own, every thread's memory would compete for the same cache sets.
constexpr size_t colour(ThreadId thread) { return size_t{thread} % 64 * 1344; }

constexpr uintptr_t slot(ThreadId thread) { return kSlots + thread * kSlotBytes; }
constexpr bool in_slot(ThreadId thread, uintptr_t address) {
  return address / kSlotBytes == kSlots / kSlotBytes + thread;
}
constexpr uintptr_t stack_top(ThreadId thread) { return slot(thread) + kStackTop + 2048 + colour(thread); }
constexpr uintptr_t shadow_stack(ThreadId thread) { return stack_top(thread) + 256; }
constexpr uintptr_t fiber_shadow_stack(uint32_t fiber) {
  return kFiberFrames + fiber % kMaxFibers * kFiberFrameBytes;
}
// A fiber that has moved may still be on that of another thread.
constexpr uintptr_t shadow_stack_around(uintptr_t address) {
  return address >= kFiberFrames ? address - address % kFiberFrameBytes
                                 : shadow_stack((address - kSlots) / kSlotBytes);
}
constexpr uintptr_t arena(ThreadId thread) { return kHeap + thread * kArenaBytes + colour(thread); }

// The same in every process, even where addresses are randomised. Distinct addresses may collide.
constexpr uintptr_t portable(uintptr_t address) { return address < kEnd ? address : address % 4096; }

}  // namespace heddle::rt::layout
