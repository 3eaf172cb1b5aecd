// Values, their spelling, and shards.

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "box_model.h"
#include "scenario/shard.h"
#include "scenario/spelling.h"

namespace heddle {
namespace {

TEST(Values, CapacitiesArePowersOfTwoThatFit) {
  const ClassModel model = box_model();
  Random random(4);
  std::set<int64_t> seen;
  for (int i = 0; i < 1000; ++i)
    seen.insert(ValuePool(model).random_step(kBox, {}, random).value_or(Step()).arguments.at(0).number);
  EXPECT_EQ(seen, (std::set<int64_t>{1, 2, 4, 8, 16, 64}));
}

TEST(Values, ShrinkingEnds) {
  const ClassModel model = box_model();
  const Scenario scenario = parse(model, "take() | put(1)");
  Random random(5);
  for (int i = 0; i < 300; ++i) {
    Step step = any_step(model, scenario, random).value_or(Step());
    int steps = 0;
    for (auto simpler = simpler_steps(model, step); !simpler.empty(); simpler = simpler_steps(model, step)) {
      step = simpler.back();
      ASSERT_LT(++steps, 30);
    }
  }
}

TEST(Spelling, TextStaysText) {
  EXPECT_EQ(string_literal("\"?\?/\n\xff"
                           "1"),
            R"("\"?\?/\n\3771")");
  EXPECT_EQ(fill_holes(verbatim("$0") + "($o, $*)", {}, {"a"}), "$0(a)");
}

TEST(Shards, ShareTestsEvenlyWhateverTheOrderOfTheirThreads) {
  constexpr uint32_t kShards = 4;
  std::vector<int> tests(kShards);
  Random random(1);
  const auto random_call = [&] {
    return Step{static_cast<uint32_t>(random.below(5)), 0, {{static_cast<int64_t>(random.below(4))}}};
  };
  for (int made = 0; made < 2000; ++made) {
    Scenario scenario{{random_call()}, {{random_call(), random_call()}, {random_call()}}, {}};
    const uint32_t shard = shard_of(scenario, kShards);
    ++tests.at(shard);
    std::ranges::reverse(scenario.threads);
    ASSERT_EQ(shard_of(scenario, kShards), shard);
  }
  EXPECT_GT(std::ranges::min(tests), 400);
}

}  // namespace
}  // namespace heddle
