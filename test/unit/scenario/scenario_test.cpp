// Values, handles and the text forms of a scenario, on a model written by hand.

#include "scenario/scenario.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "scenario/shard.h"
#include "scenario/spelling.h"
#include "scenario/text.h"
#include "scenario/values.h"
#include "support/error.h"

namespace heddle {
namespace {

Type scalar(TypeKind kind, std::string spelling, Purpose purpose = Purpose::Payload) {
  Type type;
  type.kind = kind;
  type.spelling = std::move(spelling);
  type.purpose = purpose;
  return type;
}

Operation operation(OperationKind kind, const std::string& name, const std::vector<Type>& types = {}) {
  Operation made;
  made.kind = kind;
  made.name = name;
  made.signature = name + "()";
  made.display = kind == OperationKind::Constructor ? "Box $o($*)" : "$o." + name + "($*)";
  for (const Type& type : types) made.parameters.emplace_back().type = type;
  made.required = static_cast<uint32_t>(types.size());
  return made;
}

ClassModel box_model() {
  const Type text = scalar(TypeKind::String, "std::string");
  Type size = scalar(TypeKind::Integer, "unsigned char", Purpose::Capacity);
  size.is_signed = false;
  size.bits = 8;
  Type shape = scalar(TypeKind::Built, "Shape");
  shape.forms = {{"", "Kind::Dot", {}},
                 {"", "new Line($*)", {scalar(TypeKind::Floating, "double"), text}},
                 {"", "{$*}", {scalar(TypeKind::Character, "char"), scalar(TypeKind::Bool, "bool")}},
                 {"", "nullptr", {}, 1, true}};
  ClassModel model;
  model.name = "Box";
  model.handles = {{"Ticket"}};
  model.constants = {{1000, 64}, {2.5e-3}, {"a|b; \"c\", (d"}, "'"};
  model.operations = {operation(OperationKind::Constructor, "Box", {size}),
                      operation(OperationKind::Destructor, "~Box"),
                      operation(OperationKind::Method, "put", {scalar(TypeKind::Integer, "int"), text}),
                      operation(OperationKind::Method, "draw", {shape}),
                      operation(OperationKind::Method, "merge", {scalar(TypeKind::Object, "Box")}),
                      operation(OperationKind::Method, "take"),
                      operation(OperationKind::Method, "give", {scalar(TypeKind::Handle, "Ticket")})};
  model.operations[2].required = 1;
  model.operations[5].produces = 0;
  return model;
}

Scenario random_scenario(const ClassModel& model, Random& random) {
  const ValuePool pool(model);
  const std::vector<uint32_t> methods = model.methods();
  const auto some_calls = [&](size_t least) {
    std::vector<Call> calls;
    for (size_t count = least + random.below(3); count > 0; --count)
      calls.push_back(pool.random_call(random.pick(methods), 2, random));
    return calls;
  };
  while (true) {
    Scenario scenario{{pool.random_call(0, 2, random), pool.random_call(0, 2, random)},
                      some_calls(0),
                      {some_calls(1), some_calls(1)},
                      {}};
    scenario.objects[1].object = 1;
    if (is_complete(model, scenario)) return scenario;
  }
}

std::string error_of(const ClassModel& model, std::string_view text) {
  try {
    parse_scenario(model, text);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST(ScenarioText, WhatIsPrintedCanBeTypedBack) {
  const ClassModel model = box_model();
  Random random(1);
  for (int i = 0; i < 300; ++i) {
    const std::string text = describe(model, random_scenario(model, random));
    EXPECT_EQ(describe(model, parse_scenario(model, text).scenario), text);
  }
}

TEST(ScenarioText, ObjectsAndQualifiersAreOptional) {
  const ClassModel model = box_model();
  const ParsedScenario parsed =
      parse_scenario(model, " put(1) ;| b->draw( lib::Kind::Dot )\r\n || put(0x10u, \"x\"); draw(Dot);");
  EXPECT_EQ(describe(model, parsed.scenario),
            "Box a(1); Box b(1); a.put(1) | b.draw(Kind::Dot) | a.put(16, \"x\"); a.draw(Kind::Dot)");
  EXPECT_EQ(parsed.unconstructed, (std::vector<uint32_t>{0, 1}));
}

TEST(ScenarioText, MistakesAreNamed) {
  const ClassModel model = box_model();
  const auto says = [&](std::string_view text, std::string_view message) {
    return error_of(model, text).find(message) != std::string::npos;
  };
  EXPECT_TRUE(says("put(1)", "needs a prefix"));
  EXPECT_TRUE(says("| putt(1)", "Did you mean put?"));
  EXPECT_TRUE(says("| put(\"one\")", "write it like a.put(1)"));
  EXPECT_TRUE(says("| put(1) |", "thread 2 makes no call"));
  EXPECT_TRUE(says("| put(1))", "closes nothing"));
  EXPECT_TRUE(says("| h = take() | give(h)", "same thread"));
  EXPECT_TRUE(says("h = take() | give(h) | give(h)", "used once"));
}

TEST(ScenarioText, DamagedTextIsReadOrRefused) {
  const ClassModel model = box_model();
  Random random(2);
  int refused = 0;
  for (int i = 0; i < 300; ++i) {
    const Scenario scenario = random_scenario(model, random);
    std::string typed = describe(model, scenario);
    std::string stored = store_scenario(model, scenario);
    typed[random.below(typed.size())] = random.pick(std::string_view("()\"'\\$|;9-"));
    stored[random.below(stored.size())] = random.pick(std::string_view("[]\"9-,"));
    try {
      encode(model, i % 2 == 0 ? parse_scenario(model, typed).scenario : load_scenario(model, stored));
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 150);
}

TEST(StoredScenario, SurvivesNewMethodsAndForms) {
  const ClassModel model = box_model();
  ClassModel changed = model;
  std::ranges::reverse(changed.operations[3].parameters[0].type.forms);
  changed.operations.insert(changed.operations.begin(), operation(OperationKind::Method, "added"));
  Random random(3);
  for (int i = 0; i < 100; ++i) {
    const Scenario scenario = random_scenario(model, random);
    const std::string stored = store_scenario(model, scenario);
    EXPECT_EQ(load_scenario(model, stored), scenario);
    EXPECT_EQ(describe(changed, load_scenario(changed, stored)), describe(model, scenario));
  }
}

TEST(StoredScenario, FirstFormatStillLoads) {
  const ClassModel model = box_model();
  const char* const stored =
      "[\"object\",0,\"Box()\",0,[2]]\r\n[\"thread\",0,\"draw()\",0,[[\"new Line($*)\",0.5,\"a\"]]]\n";
  EXPECT_EQ(describe(model, load_scenario(model, stored)), "Box a(2) | a.draw(new Line(0.5, \"a\"))");
  EXPECT_THROW(load_scenario(model, R"(["prefix",0,"gone",0,[]])"), Error);
}

TEST(Handles, EachIsUsedOnceAndNeverByASiblingThread) {
  const ClassModel model = box_model();
  const Call take{5, 0, {}};
  const Call give{6, 0, {Value()}};
  Scenario scenario{{{0, 0, {Value()}}}, {take}, {{take, give}, {give, give}}, {}};
  const auto sources = bind_handles(model, scenario);
  EXPECT_EQ(sources[3][0], 2U);
  EXPECT_EQ(sources[4][0], 1U);
  EXPECT_EQ(sources[5][0], kUnbound);
  EXPECT_FALSE(is_complete(model, scenario));
}

TEST(Scenario, UnusedObjectsGoAndTheRestAreRenumbered) {
  const ClassModel model = box_model();
  Scenario scenario = parse_scenario(model, "Box c(4) | c.merge(b)").scenario;
  drop_unused_objects(model, scenario);
  EXPECT_EQ(describe(model, scenario), "Box a(1); Box b(4) | b.merge(a)");
}

TEST(Values, CapacitiesArePowersOfTwoThatFit) {
  const ClassModel model = box_model();
  Random random(4);
  std::set<int64_t> seen;
  for (int i = 0; i < 1000; ++i) seen.insert(ValuePool(model).random_call(0, 1, random).arguments[0].number);
  EXPECT_EQ(seen, (std::set<int64_t>{1, 2, 4, 8, 16, 64}));
}

TEST(Values, ShrinkingEnds) {
  const ClassModel model = box_model();
  Random random(5);
  for (int i = 0; i < 300; ++i) {
    Call call = ValuePool(model).random_call(random.pick(model.methods()), 2, random);
    int steps = 0;
    for (auto simpler = simpler_calls(model, call); !simpler.empty(); simpler = simpler_calls(model, call)) {
      call = simpler.back();
      ASSERT_LT(++steps, 30);
    }
  }
}

TEST(Spelling, TextStaysText) {
  EXPECT_EQ(string_literal("\"?\?/\n\xff"
                           "1"),
            R"("\"?\?/\n\3771")");
  EXPECT_EQ(fill_holes(verbatim("$0") + "($o, $*)", {}, "a"), "$0(a)");
}

TEST(Shards, ShareTestsEvenlyWhateverTheOrderOfTheirThreads) {
  constexpr uint32_t kShards = 4;
  std::vector<int> tests(kShards);
  Random random(1);
  const auto random_call = [&] {
    return Call{
        static_cast<uint32_t>(random.below(5)), 0, {{static_cast<int64_t>(random.below(4)), 0, {}, {}}}};
  };
  for (int made = 0; made < 2000; ++made) {
    Scenario scenario{{}, {random_call()}, {{random_call(), random_call()}, {random_call()}}, {}};
    const uint32_t shard = shard_of(scenario, kShards);
    ++tests.at(shard);
    std::ranges::reverse(scenario.threads);
    ASSERT_EQ(shard_of(scenario, kShards), shard);
  }
  EXPECT_GT(std::ranges::min(tests), 400);
}

}  // namespace
}  // namespace heddle
