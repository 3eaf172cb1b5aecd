// Seeded randomness that is the same with every standard library.
#pragma once

#include <cstdint>
#include <iterator>
#include <utility>

namespace heddle {

// SplitMix64 (Steele, Lea and Flood, OOPSLA 2014).
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  // In [0, bound), which must not be empty.
  uint64_t below(uint64_t bound) { return next() % bound; }
  // In [0, 1).
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  bool chance(double probability) { return fraction() < probability; }

  const auto& pick(const auto& items) { return items[below(std::size(items))]; }

  void shuffle(auto& items) {
    for (size_t left = std::size(items); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  uint64_t state_;
};

// An independent seed for each index.
inline uint64_t derive_seed(uint64_t seed, uint64_t index) {
  return Random(Random(seed).next() + index).next();
}

}  // namespace heddle
