// Numbers 64-bit keys in order of first appearance. std::unordered_map would need the C++ library.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/random.h"

namespace heddle::rt {

class IndexMap {
 public:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  struct Entry {
    uint32_t index;
    bool is_new;
  };

  Entry insert(uint64_t key) {
    if (size_ * size_t{2} >= slots_.size()) grow();
    Slot& slot = slots_[position(key)];
    const bool is_new = slot.index == kAbsent;
    if (is_new) slot = {key, size_++};
    return {slot.index, is_new};
  }

  uint32_t find(uint64_t key) const { return slots_.empty() ? kAbsent : slots_[position(key)].index; }
  uint32_t size() const { return size_; }

  void clear() {
    std::fill(slots_.begin(), slots_.end(), Slot{});
    size_ = 0;
  }

 private:
  struct Slot {
    uint64_t key = 0;
    uint32_t index = kAbsent;
  };

  size_t position(uint64_t key) const {
    const size_t mask = slots_.size() - 1;
    size_t at = mix(0, key) & mask;
    while (slots_[at].index != kAbsent && slots_[at].key != key) at = (at + 1) & mask;
    return at;
  }

  void grow() {
    std::vector<Slot> old(std::max<size_t>(16, slots_.size() * 2));
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.index != kAbsent) slots_[position(slot.key)] = slot;
    }
  }

  std::vector<Slot> slots_;
  uint32_t size_ = 0;
};

}  // namespace heddle::rt
