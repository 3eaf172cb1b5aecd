// A cache of the atomics that the running execution has met and found ordinary: their memory is usable, and
// neither a plain access nor another Sync overlaps them. An operation on one of these has only to pass clocks
// on. Whatever ends one of those conditions forgets the atomic.
#pragma once

#include <algorithm>
#include <cstdint>

namespace heddle::rt {

struct Sync;

class KnownAtomics {
 public:
  struct Entry {
    uint64_t key;
    Sync* sync;
  };

  // Whether its operations have to keep a StoreHistory. The value makes a key that no size alone gives.
  enum class Stores : uint8_t { Newest = 0, Kept = 15 };

  // Null if it is not known.
  const Entry* find(uintptr_t address, uint32_t size, Stores stores) const {
    const Entry& entry = entries_[index_of(address)];
    return entry.key == key_of(address, size, stores) ? &entry : nullptr;
  }

  void add(uintptr_t address, uint32_t size, Stores stores, Sync& sync) {
    entries_[index_of(address)] = {key_of(address, size, stores), &sync};
  }

  void forget(uintptr_t address) { entries_[index_of(address)].key = 0; }

  void forget_all() {
    generation_ += kOneGeneration;
    if (generation_ == 0) std::ranges::fill(entries_, Entry{});
  }

 private:
  static constexpr unsigned kIndexBits = 9;
  // An address has 47 bits, and a size four.
  static constexpr uint64_t kOneGeneration = uint64_t{1} << 52;

  static unsigned index_of(uintptr_t address) {
    return static_cast<uint32_t>(address) * 0x9e3779b1 >> (32 - kIndexBits);
  }
  uint64_t key_of(uintptr_t address, uint32_t size, Stores stores) const {
    return generation_ + address * 16 + (size ^ static_cast<uint32_t>(stores));
  }

  uint64_t generation_ = 0;
  Entry entries_[1 << kIndexBits] = {};
};

inline constinit KnownAtomics known_atomics;

}  // namespace heddle::rt
