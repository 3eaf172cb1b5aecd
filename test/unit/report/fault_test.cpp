#include "report/fault.h"

#include <gtest/gtest.h>

#include "report/diagnose.h"
#include "report/expectation.h"
#include "report/manner.h"
#include "support/backoff.h"
#include "support/random.h"
#include "support/text.h"

namespace heddle {
namespace {

TEST(Manner, DoesNotDependOnTheValuesOfOneExecution) {
  Random random(1);
  const auto manners = [&] {
    const uint64_t number = random.below(100'000);
    using enum FindingKind;
    return std::vector{
        manner_of(MemoryError, concat("use after free: read at offset ", number, " of a block of 8 bytes")),
        manner_of(MemoryError, concat("double free of a block of ", number, " bytes")),
        manner_of(Crash, number % 2 == 0 ? "null pointer read" : "null pointer write"),
        manner_of(Exception, concat("std::out_of_range: no slot ", number, " for key: ", hex(number))),
        manner_of(Assertion, concat("F", number, " db.cc:", number, "] bad key \"a ", hex(number), " b\"")),
        what_was_expected(concat("Expected equality of these values:\n  n\n    Which is: ", number, "\n  2")),
        what_was_expected(concat("Expected: (n) != (2), actual: ", number, " vs 2")),
        what_was_expected(concat("CHECK( n == 2 )\nwith expansion:\n  ", number, " == 2")),
        what_was_expected(concat("check n == 2 has failed [", number, " != 2]"))};
  };
  const std::vector<std::string> first = manners();
  for (int round = 0; round < 50; ++round) ASSERT_EQ(manners(), first);
}

TEST(Manner, KeepsTheNumbersOfSourceText) {
  const auto assertion = [](std::string_view message) { return manner_of(FindingKind::Assertion, message); };
  EXPECT_NE(assertion("assertion failed: v != 1"), assertion("assertion failed: v != 2"));
  EXPECT_EQ(assertion("assertion failed: v != 1"), assertion("assertion failed: v!=1"));
  EXPECT_NE(assertion("Check failed: v != 1 (1 vs. 1)"), assertion("Check failed: v != 2 (2 vs. 2)"));
  EXPECT_NE(what_was_expected("Expected equality of these values:\n  n\n    Which is: 0\n  1"),
            what_was_expected("Expected equality of these values:\n  n\n    Which is: 0\n  2"));
  EXPECT_NE(what_was_expected("REQUIRE( n == 1 )"), what_was_expected("REQUIRE( n == 2 )"));
}

TEST(Fault, NamesAFunctionAsEditsLeaveIt) {
  EXPECT_EQ(stable_name({"main::$_0::operator()() const", "a.cpp", 3}),
            stable_name({"main::$_4::operator()(int)", "b.cpp", 9}));
  EXPECT_EQ(stable_name({"lib::Queue<int>::pop(long) const", "a.h", 3}), "lib::Queue::pop");
}

TEST(Fault, OfAHangMayLoseStuckThreadsButNotGainAny) {
  const Fault both = {.kind = FindingKind::Deadlock, .places = {"peek on ready_", "pop on ready_"}};
  const Fault one = {.kind = FindingKind::Deadlock, .places = {"pop on ready_"}};
  EXPECT_TRUE(both.includes(one));
  EXPECT_FALSE(one.includes(both));
  EXPECT_FALSE(both.includes({.kind = FindingKind::Deadlock}));
  EXPECT_FALSE(both.includes({.kind = FindingKind::Crash, .places = one.places}));
}

TEST(Fault, HasAnIdThatNoFunctionIsMistakenFor) {
  EXPECT_EQ(kind_in_id(id_of({.kind = FindingKind::DataRace})), FindingKind::DataRace);
  for (const char* name : {"", "facade", "crash-1234", "Queue::pop", "no-such-123abc"})
    EXPECT_EQ(kind_in_id(name), std::nullopt) << name;
}

TEST(Backoff, ComesDueEverLessOftenButNeverStops) {
  Backoff backoff;
  int last_due = 0;
  for (int occasion = 1; occasion <= 10'000; ++occasion) {
    if (!backoff.is_due()) continue;
    backoff.fail();
    last_due = occasion;
  }
  EXPECT_LT(backoff.failures(), 20U);
  EXPECT_GT(last_due, 5'000);
}

}  // namespace
}  // namespace heddle
