#include "classes/serial_witness.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "support/random.h"

namespace heddle {
namespace {

constexpr uint32_t kCalls = 4;

Outcome with_ticks(const std::vector<uint32_t>& ticks) {
  Outcome outcome;
  for (size_t call = 0; call < kCalls; ++call) {
    const auto [begin, end] = std::minmax(ticks[2 * call], ticks[(2 * call) + 1]);
    outcome.calls.push_back({CallStatus::Returned, false, begin, end, 0, "1"});
  }
  return outcome;
}

Outcome serial_outcome(Random& random) {
  std::vector<uint32_t> places(kCalls);
  std::iota(places.begin(), places.end(), 0);
  random.shuffle(places);
  std::vector<uint32_t> ticks;
  for (const uint32_t place : places) ticks.insert(ticks.end(), {(2 * place) + 1, (2 * place) + 2});
  Outcome outcome = with_ticks(ticks);
  outcome.is_serial = true;
  return outcome;
}

bool keeps_every_precedence(const Outcome& serial, const Outcome& seen) {
  for (size_t one = 0; one < kCalls; ++one) {
    for (size_t other = 0; other < kCalls; ++other) {
      if (seen.calls[one].end < seen.calls[other].begin &&
          serial.calls[one].begin > serial.calls[other].begin)
        return false;
    }
  }
  return true;
}

TEST(SerialWitnesses, ExplainJustTheOutcomesWhoseOrderAndResultsTheyKeep) {
  Random random(1);
  size_t explained = 0;
  for (int round = 0; round < 2000; ++round) {
    const std::vector<Outcome> serial = {serial_outcome(random)};
    const SerialWitnesses witnesses(serial);
    std::vector<uint32_t> ticks(size_t{2} * kCalls);
    std::iota(ticks.begin(), ticks.end(), 1);
    random.shuffle(ticks);
    Outcome seen = with_ticks(ticks);
    ASSERT_EQ(witnesses.explain(seen), keeps_every_precedence(serial.front(), seen));
    explained += witnesses.explain(seen) ? 1 : 0;
    seen.calls[random.below(kCalls)].text = "2";
    ASSERT_FALSE(witnesses.explain(seen));
  }
  EXPECT_GT(explained, 200U);
  EXPECT_LT(explained, 1800U);
}

}  // namespace
}  // namespace heddle
