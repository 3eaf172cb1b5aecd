// The language of the litmus harness: a call's arguments are an array of these.
#pragma once

#include <atomic>
#include <cstdint>

inline constexpr int kLitmusLocations = 3;

struct LitmusOperation {
  enum Kind : uint8_t { Load, Store, Exchange, CompareExchange, Fence };

  Kind kind;
  uint8_t location;
  uint8_t order;  // A std::memory_order, as is the next.
  uint8_t failure;
  uint8_t value;  // What it writes. No two operations write the same, and none writes 0.
  uint8_t expected;
};
