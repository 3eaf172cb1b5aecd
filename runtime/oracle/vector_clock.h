// A vector clock that grows with the number of threads, in memory that lasts for one execution.
#pragma once

#include <cstdint>
#include <cstring>

#include "heddle/abi/trace.h"
#include "support/memory.h"

namespace heddle::rt {

class VectorClock {
 public:
  bool empty() const { return size_ == 0; }
  void clear() { size_ = 0; }
  uint32_t operator[](ThreadId thread) const { return thread < size_ ? ticks_[thread] : 0; }

  void set(ThreadId thread, uint32_t tick) {
    if (thread >= size_) extend(round_up<uint32_t>(thread + 1, kLanes));
    ticks_[thread] = tick;
  }

  void join(const VectorClock& other) {
    if (other.size_ > size_) extend(other.size_);
#pragma clang loop unroll(disable)
    for (uint32_t at = 0; at < other.size_ / kLanes; ++at) {
      blocks()[at] = __builtin_elementwise_max(blocks()[at], other.blocks()[at]);
    }
  }

  void assign(const VectorClock& other) {
    size_ = 0;
    if (other.size_ > capacity_) reallocate(other.size_);
    size_ = other.size_;
    copy(other.blocks());
  }

 private:
  static constexpr uint32_t kLanes = 4;
  using Block = uint32_t __attribute__((vector_size(kLanes * sizeof(uint32_t)), may_alias));

  Block* blocks() const { return reinterpret_cast<Block*>(ticks_); }

  // Most clocks are a block or two, for which a call of memcpy costs more than the copy.
  __attribute__((no_builtin)) void copy(const Block* from) {
#pragma clang loop unroll(disable)
    for (uint32_t at = 0; at < size_ / kLanes; ++at) blocks()[at] = from[at];
  }

  void reallocate(uint32_t size) {
    const Block* old = blocks();
    capacity_ = round_up(size + size / 2, 16);
    ticks_ = scratch.allocate<uint32_t>(capacity_);
    copy(old);
  }

  __attribute__((no_builtin)) void extend(uint32_t size) {
    if (size > capacity_) reallocate(size);
#pragma clang loop unroll(disable)
    for (; size_ < size; size_ += kLanes) blocks()[size_ / kLanes] = Block{};
  }

  uint32_t* ticks_ = nullptr;
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
};

}  // namespace heddle::rt
