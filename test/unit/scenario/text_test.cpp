// Scenarios as people type them, and as files keep them.

#include "scenario/text.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "box_model.h"
#include "scenario/encoding.h"
#include "scenario/storage.h"
#include "support/error.h"

namespace heddle {
namespace {

std::string error_of(const ClassModel& model, std::string_view text) {
  try {
    parse(model, text);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

std::string printed(std::string_view text) { return describe(box_model(), parse(box_model(), text)); }

TEST(ScenarioText, WhatIsPrintedCanBeTypedBack) {
  const ClassModel model = box_model();
  Random random(1);
  int loops = 0;
  for (int i = 0; i < 150; ++i) {
    const Scenario scenario = random_scenario(model, random);
    const std::string text = describe(model, scenario, Suffix::Shown);
    loops += text.find("for (") != std::string::npos ? 1 : 0;
    ASSERT_EQ(parse(model, text), renumbered(model, scenario)) << text;
  }
  EXPECT_GT(loops, 20);
}

TEST(ScenarioText, ObjectsAndQualifiersAreOptional) {
  EXPECT_EQ(printed(" put(1) ;| b->draw( lib::Kind::Dot )\r\n || put(0x10u, \"x\"); draw(Dot);"),
            "Box a(1); Box b(1); a.put(1) | b.draw(Kind::Dot) | a.put(16, \"x\"); a.draw(Kind::Dot)");
  EXPECT_EQ(printed("a.put(1); Box a(4) | put(2)"), "Box a(4); a.put(1) | a.put(2)");
  EXPECT_EQ(printed("auto* box = new Box(2) | put(2); delete box"), "Box a(2) | a.put(2); a.~Box()");
}

TEST(ScenarioText, CallsNestAndChain) {
  EXPECT_EQ(printed("| take().punch() | give(a.take())"),
            "Box a(1) | h1 = a.take(); h1.punch() | h2 = a.take(); a.give(h2)");
  EXPECT_EQ(printed("| watch([&](int) { put(1); })"), "Box a(1) | a.watch([&] { a.put(1); })");
}

TEST(ScenarioText, LoopsCount) {
  EXPECT_EQ(printed("for (unsigned n = 1; n <= 3; n++) { put(64*n-1); put(7) } | repeat(4) put(2)"),
            "Box a(1); for (int i = 0; i < 3; ++i) { a.put(63 + 64 * i); a.put(7); } | "
            "for (int i = 0; i < 4; ++i) a.put(2)");
}

TEST(ScenarioText, AFileNeedsNoSemicolons) {
  EXPECT_EQ(
      printed("\uFEFF# A title\r\n\r\nTicket t = take()  // One.\r\nrepeat(2)\r\n  put(1)\r\n| peek(t)\r\n"),
      "Box a(1); h1 = a.take(); a.put(1); a.put(1) | a.peek(h1)");
}

TEST(ScenarioText, MistakesHaveTheirPlaceAndTheNearestName) {
  const ClassModel model = box_model();
  const std::pair<std::string, std::string> mistakes[] = {
      {"put(1)", "needs a prefix"},
      {"put(1)\n| a.putt(1)", "test:2:5: cannot read 'a.putt(1)': Box has no such method. Did you mean put?"},
      {"| put(\"one\")", "write it like a.put(1"},
      {"| put(1) |", "1:10: thread 2 makes no call"},
      {"| put(1))", "1:9: ')' closes nothing"},
      {"ticket = take() | give(tiket)",
       "1:24: cannot read 'give(tiket)': no step makes tiket. Did you mean ticket?"},
      {"| first: put(1) | after(frist) put(2)", "no step has the label frist. Did you mean first?"},
      {"| x: after(y) put(1) | y: after(x) put(2)", "threads wait for each other"},
      {"h = take() | give(h) | peek(h)", "1:24: give ends that Ticket"},
      {"| delete a; put(1)", "~Box ends that Box"},
      {"| repeat(1000000000) put(1)", "at most 10,000 calls"},
      {"| for (;;) put(1)", "write a loop like"},
      {"My first test\n| put(1)", "A comment starts with"},
      {"| put" + std::string(40, '('), "nested at most"}};
  for (const auto& [text, message] : mistakes)
    EXPECT_NE(error_of(model, text).find(message), std::string::npos) << error_of(model, text);
}

TEST(ScenarioText, DamagedTextIsReadOrRefused) {
  const ClassModel model = box_model();
  Random random(2);
  int refused = 0;
  for (int i = 0; i < 300; ++i) {
    const Scenario scenario = random_scenario(model, random);
    std::string typed = describe(model, scenario);
    std::string stored = store_scenario(model, scenario);
    typed[random.below(typed.size())] = random.pick(std::string_view("()\"'\\$|;9-.=:{"));
    stored[random.below(stored.size())] = random.pick(std::string_view("[]\"9-,"));
    try {
      encode(model, i % 2 == 0 ? parse(model, typed) : load_scenario(model, stored));
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 150);
}

TEST(StoredScenario, SurvivesNewMethodsAndForms) {
  const ClassModel model = box_model();
  ClassModel changed = model;
  std::ranges::reverse(changed.operations[kDraw].parameters[0].type.forms);
  changed.operations.insert(changed.operations.begin(), method("added"));
  Random random(3);
  for (int i = 0; i < 100; ++i) {
    const Scenario scenario = random_scenario(model, random);
    const std::string stored = store_scenario(model, scenario);
    EXPECT_EQ(load_scenario(model, stored), scenario);
    EXPECT_EQ(describe(changed, load_scenario(changed, stored)), describe(model, scenario));
  }
}

TEST(StoredScenario, FirstFormatIsConverted) {
  const ClassModel model = box_model();
  const char* const stored =
      "[\"object\",0,\"Box()\",0,[2]]\r\n"
      R"x(["object",0,"Box()",1,[4]]
["prefix",0,"take()",1,[]]
["prefix",0,"take()",0,[]]
["prefix",0,"take()",1,[]]
["thread",0,"draw()",0,[["new Line($*)",0.5,"a"]]]
["thread",0,"give()",1,[1]]
["thread",1,"punch()",1,[1]]
["suffix",0,"merge()",0,[1]])x";
  EXPECT_EQ(describe(model, load_scenario(model, stored), Suffix::Shown),
            "Box a(2); Box b(4); h1 = b.take(); a.take(); h2 = b.take() | a.draw(new Line(0.5, \"a\")); "
            "b.give(h1) | "
            "h2.punch() | finally a.merge(b)");
  EXPECT_THROW(load_scenario(model, R"(["prefix",0,"gone",0,[]])"), Error);
}

}  // namespace
}  // namespace heddle
