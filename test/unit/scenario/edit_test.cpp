// Edits, the order of steps, and the teardown.

#include <gtest/gtest.h>

#include "box_model.h"
#include "scenario/encoding.h"
#include "scenario/teardown.h"
#include "scenario/text.h"

namespace heddle {
namespace {

std::string teardown_text(const ClassModel& model, std::string_view text) {
  const Scenario scenario = parse(model, text);
  const std::vector<std::string> calls = describe_calls(model, scenario);
  std::string last;
  for (size_t call = scenario.first_call_of(scenario.threads.size()); call < calls.size(); ++call)
    last += calls[call] + "; ";
  return last;
}

TEST(Edits, LeaveEveryValidScenarioValid) {
  const ClassModel model = box_model();
  Random random(6);
  size_t waits = 0;
  size_t refused = 0;
  for (int round = 0; round < 100; ++round) {
    Scenario scenario = random_scenario(model, random);
    for (int edit = 0; edit < 30; ++edit) {
      const Scenario before = scenario;
      const auto id = static_cast<StepId>(random.below(scenario.next_id()));
      const std::optional<Step> step = any_step(model, scenario, random);
      if (step && edit % 3 == 0) {
        refused += insert_step(model, scenario, random_position(scenario, random), *step) == kNoStep ? 1 : 0;
      } else if (edit % 6 == 1) {
        remove_steps(model, scenario, [&](const Step& one) { return one.id == id; });
        ASSERT_EQ(StepOrder(model, scenario).find(id), nullptr);
      } else {
        move_step(model, scenario, id, random_position(scenario, random));
      }
      ASSERT_EQ(flaw_of(model, scenario).value_or(Flaw()).reason, "")
          << describe(model, before, Suffix::Shown);
      const StepOrder old_order(model, before);
      for_each_step(scenario, [&](const Step& kept) {
        waits += kept.after.size();
        const Step* old = old_order.find(kept.id);
        EXPECT_TRUE(old == nullptr || (old->operation == kept.operation && old->arguments == kept.arguments));
      });
      Scenario again = scenario;
      repair(model, again);
      ASSERT_EQ(again, scenario);
    }
  }
  EXPECT_GT(waits, 500U);
  EXPECT_GT(refused, 50U);
}

TEST(Edits, TakeOnlyTheUsersOfWhatTheyRemove) {
  const ClassModel model = box_model();
  Scenario scenario = parse(model, "x = take(); y = take() | give(x); put(1) | give(y)");
  remove_steps(model, scenario, [](const Step& step) { return step.id == 3; });
  EXPECT_EQ(describe(model, scenario), "Box a(1); h1 = a.take() | a.give(h1); a.put(1)");
}

TEST(Edits, DropUnusedObjectsButNeverTheOnlyOne) {
  const ClassModel model = box_model();
  Scenario scenario = parse(model, "Box a(2); Box c(4) | c.merge(b)");
  drop_unused_objects(model, scenario);
  EXPECT_EQ(describe(model, scenario), "Box a(1); Box b(4) | b.merge(a)");
  scenario.threads.clear();
  drop_unused_objects(model, scenario);
  EXPECT_EQ(describe(model, scenario), "Box a(1)");
}

TEST(StepOrder, FollowsWaitsThroughOtherThreads) {
  const ClassModel model = box_model();
  const Scenario scenario = parse(model, "| x = take(); put(1) | middle: peek(x) | after(middle) put(2)");
  const StepOrder order(model, scenario);
  EXPECT_TRUE(order.precedes(2, 5));
  EXPECT_FALSE(order.precedes(3, 5));
  EXPECT_FALSE(order.precedes(5, 2));
  EXPECT_EQ(encode(model, scenario).threads[2][0].after, std::vector<uint32_t>{3});
}

TEST(Teardown, EndsWhatIsLeftInReverse) {
  ClassModel model = box_model();
  EXPECT_EQ(teardown_text(model, "| take() | b.put(1)"), "b.~Box(); a.~Box(); ");
  EXPECT_EQ(teardown_text(model, "| delete a | b.put(1)"), "b.~Box(); ");
  model.operations[kGive].protocol.gives_back = true;
  EXPECT_EQ(teardown_text(model, "x = take() | give(x) | b.take()"), "b.give(h2); b.~Box(); a.~Box(); ");
}

TEST(Encoding, DoesNotDependOnIds) {
  const ClassModel model = box_model();
  Random random(7);
  const auto bytes = [&](const Scenario& scenario) {
    const EncodedScenario encoded = encode(model, scenario);
    std::string all;
    for_each_step(encoded, [&](const ScenarioCall& call) { all += call.arguments; });
    return all;
  };
  for (int round = 0; round < 50; ++round) {
    const Scenario scenario = random_scenario(model, random);
    EXPECT_EQ(bytes(scenario), bytes(renumbered(model, scenario)));
  }
}

}  // namespace
}  // namespace heddle
