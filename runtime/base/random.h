// Fast, seeded randomness and hashing.
#pragma once

#include <cstdint>
#include <string_view>

namespace heddle::rt {

inline uint64_t fold_multiply(uint64_t a, uint64_t b) {
  const __uint128_t product = static_cast<__uint128_t>(a) * b;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

inline uint64_t mix(uint64_t hash, uint64_t value) {
  return fold_multiply((hash + 0x2545f4914f6cdd1d) ^ value, 0x9e3779b97f4a7c15);
}

inline uint64_t mix(uint64_t hash, std::string_view text) {
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return mix(hash, text.size());
}

// A Weyl sequence, scrambled by one wide multiplication.
class Random {
 public:
  constexpr Random() = default;
  explicit Random(uint64_t seed) : state_(mix(mix(0, seed), seed)) {}

  uint64_t next() {
    state_ += 0x9e3779b97f4a7c15;
    return fold_multiply(state_, state_ ^ 0xd1b54a32d192ed03);
  }

  uint32_t below(uint32_t limit) { return (next() >> 32) * limit >> 32; }
  bool one_in(uint32_t odds) { return below(odds) == 0; }

 private:
  uint64_t state_ = 0;
};

}  // namespace heddle::rt
