#include "kernel/simulated/storage.h"

#include "kernel/simulated/state.h"
#include "world/footprint.h"

namespace heddle::rt::simulated {

void* take_block(size_t size) {
  void*& first = state().free_blocks[std::countr_zero(size)];
  if (first != nullptr) return std::exchange(first, *static_cast<void**>(first));
  if (size > kPageSize) require_room_for(size);
  return scratch.allocate<char>(size);
}

void return_block(void* block, size_t size) {
  *static_cast<void**>(block) = std::exchange(state().free_blocks[std::countr_zero(size)], block);
}

}  // namespace heddle::rt::simulated
