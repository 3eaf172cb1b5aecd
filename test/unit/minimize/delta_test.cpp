#include "support/delta.h"

#include <gtest/gtest.h>

#include <numeric>

#include "support/random.h"

namespace heddle {
namespace {

Items first_numbers(size_t count) {
  Items items(count);
  std::iota(items.begin(), items.end(), 0);
  return items;
}

bool never() { return false; }

TEST(DeltaDebugging, FindsAFewAmongManyInFewAttempts) {
  const Items needed = {17, 4242, 9999};
  int attempts = 0;
  const auto fails = [&](const Items& items) {
    ++attempts;
    return std::ranges::includes(items, needed);
  };
  EXPECT_EQ(delta_debug(first_numbers(10'000), fails, never), needed);
  EXPECT_LT(attempts, 120);
}

TEST(DeltaDebugging, IsOneMinimalWhateverTheFailureDependsOn) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    const Items all = first_numbers(1 + Random(seed).below(40));
    const auto fails = [&](const Items& items) {
      const uint64_t hash = std::accumulate(items.begin(), items.end(), seed, derive_seed);
      return items == all || hash % 3 == 0;
    };
    const Items result = delta_debug(all, fails, never);
    EXPECT_TRUE(fails(result));
    for (const uint32_t item : result) {
      Items fewer = result;
      std::erase(fewer, item);
      EXPECT_FALSE(fails(fewer)) << "seed " << seed;
    }
  }
}

TEST(DeltaDebugging, KeepsWhatItHasWhenItIsStopped) {
  int attempts = 0;
  const auto fails = [&](const Items& items) { return ++attempts > 0 && items.back() == 63; };
  EXPECT_EQ(delta_debug(first_numbers(64), fails, [&] { return attempts == 1; }).size(), 32U);
}

}  // namespace
}  // namespace heddle
