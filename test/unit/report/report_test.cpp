#include <gtest/gtest.h>

#include <cstring>

#include "report/expectation.h"
#include "report/formats.h"
#include "report/lanes.h"
#include "report/text.h"
#include "support/error.h"
#include "support/files.h"
#include "support/random.h"
#include "support/text.h"

namespace heddle {
namespace {

// Site N accesses `object` on line N of `file`.
std::shared_ptr<SiteTable> make_sites(uint32_t count, const std::string& file, const std::string& object) {
  const std::string strings = concat('\0', "withdraw", '\0', object, '\0', file, '\0');
  const auto object_at = static_cast<uint32_t>(std::strlen("withdraw") + 2);
  std::string table;
  const auto append = [&](const auto& record) {
    table.append(reinterpret_cast<const char*>(&record), sizeof record);
  };
  append(SiteTableHeader{kSiteTableVersion, count, count, static_cast<uint32_t>(strings.size())});
  for (uint32_t index = 0; index < count; ++index)
    append(SiteRecord{index + 1, index, object_at, 0, SiteKind::Read, 0, 0});
  for (uint32_t line = 1; line <= count; ++line)
    append(LocationRecord{1, static_cast<uint32_t>(object_at + object.size() + 1), line, 0, 0});
  return std::make_shared<SiteTable>(std::vector{table + strings});
}

Event make_event(ThreadId thread, EventKind kind, SiteId site, int64_t value) {
  Event event{};
  event.address = 64;
  event.size = 4;
  event.thread = thread;
  event.kind = kind;
  event.site = site;
  event.value = static_cast<uint64_t>(value);
  return event;
}

TEST(FindingText, ShowsCallsInLanes) {
  auto execution = std::make_shared<Execution>();
  execution->sites = make_sites(40, "/src/account.h", "balance_");
  using enum EventKind;
  execution->trace.events = {make_event(1, CallBegin, 0, 0), make_event(1, Read, 31, 10),
                             make_event(2, CallBegin, 0, 1), make_event(2, Write, 35, 0),
                             make_event(2, CallEnd, 0, 1),   make_event(1, Write, 35, -10),
                             make_event(1, CallEnd, 0, 0)};
  execution->outcome.calls.assign(2, {.status = CallStatus::Returned, .text = "true"});
  Finding finding;
  finding.kind = FindingKind::NonLinearizable;
  finding.methods = {"withdraw", "withdraw"};
  finding.message = "No serial order returns (true, true).";
  finding.setup = {"Account a;", "a.deposit(10);"};
  finding.call_texts.assign(2, "a.withdraw(10)");
  finding.execution = execution;
  finding.schedule_path = "my out/x.toml";
  finding.interleaving = draw_lanes(finding, Verbosity::Short);
  EXPECT_EQ("\n" + join(finding_text(finding, "test 38"), "\n"), R"(
heddle: not linearizable: withdraw ∥ withdraw                                              (test 38)

  Account a;  a.deposit(10);

  thread 1                                     thread 2
  a.withdraw(10)
    read   balance_ → 10                                                                account.h:31
                                               a.withdraw(10)
                                                 write  balance_ ← 0                    account.h:35
                                               → true
    write  balance_ ← -10                                                               account.h:35
  → true

  No serial order returns (true, true).

  replay  heddle replay 'my out/x.toml')");
}

TEST(FindingText, IsShortAndFitsThePageWhateverHappened) {
  Random random(1);
  for (int round = 0; round < 150; ++round) {
    const auto name = [&] { return "\033é" + std::string(random.below(150), 'x'); };
    auto execution = std::make_shared<Execution>();
    execution->sites = make_sites(9, name(), name());
    execution->trace.threads.resize(1 + random.below(9));
    for (uint64_t left = random.below(300); left > 0; --left) {
      execution->trace.events.push_back(
          make_event(static_cast<ThreadId>(random.below(execution->trace.threads.size())),
                     static_cast<EventKind>(random.below(30)), static_cast<SiteId>(random.below(11)),
                     static_cast<int64_t>(random.below(3))));
    }
    execution->outcome.ending = Ending::Crash;
    Finding finding;
    finding.message = execution->outcome.message = name();
    finding.output = finding.stack_label = name();
    finding.stack = execution->sites->frames({1, 2, 3});
    finding.execution = execution;
    const bool is_short = round % 2 == 0;
    finding.interleaving = draw_lanes(finding, is_short ? Verbosity::Short : Verbosity::EveryEvent);
    if (is_short) ASSERT_LT(finding.interleaving.size(), 80U);
    for (const std::string& line : finding_text(finding, "test 1")) {
      ASSERT_LE(width_of(line), kPageWidth) << line;
      ASSERT_EQ(line, printable(line));
    }
  }
}

TEST(StackText, FoldsTheLibraryAndLeavesOutTheHarness) {
  const Lines lines = stack_text({{"std::__throw()", "a.h", 1, Origin::System},
                                  {"std::vector<int>::at(int)", "/usr/include/c++/vector", 2, Origin::System},
                                  {"List::get(int)", "list.h", 3, Origin::User},
                                  {"thunk()", "heddle-harness.cpp", 4, Origin::Harness},
                                  {"std::thread::run()", "thread", 5, Origin::System}});
  ASSERT_EQ(lines.size(), 2U);
  EXPECT_EQ(join(split(lines[0] + lines[1], ' '), " "),
            "std::vector<int>::at (+1) vector:2 List::get list.h:3");
}

std::string expectation_in(std::string_view output) {
  const std::optional<FailedExpectation> found = find_failed_expectation(output);
  return found ? concat(found->test, '|', found->file, '|', found->line, '|', found->text) : "none";
}

TEST(Expectations, AreReadThroughColours) {
  EXPECT_EQ(expectation_in("a.cpp(8): \x1b[1;31;49merror: in \"s/t\": check n==2 has failed\x1b[0;39;49m\n"),
            "s/t|a.cpp|8|check n==2 has failed");
}

TEST(Expectations, AreReadFromEachFramework) {
  EXPECT_EQ(
      expectation_in(
          "[ RUN      ] A.B\nt.cpp:7: Failure\nValue of: ok\n  Actual: false\n[  FAILED  ] A.B (0 ms)\n"),
      "A.B|t.cpp|7|Value of: ok\n  Actual: false");
  EXPECT_EQ(expectation_in("------------\nadds up\n------------\nt.cpp:3\n.....\n\nt.cpp:9: FAILED:\n  "
                           "CHECK( n == 2 )\nwith expansion:\n  1 == 2\n\n====\n"),
            "adds up|t.cpp|9|CHECK( n == 2 )\nwith expansion:\n  1 == 2");
  EXPECT_EQ(expectation_in("TEST CASE:  adds\n\nt.cpp:4: ERROR: CHECK( n == 2 ) is NOT correct!\n\n"),
            "adds|t.cpp|4|CHECK( n == 2 ) is NOT correct!");
  EXPECT_EQ(expectation_in("t.cpp(5): error: in \"adds\": check n == 2 has failed\n"),
            "adds|t.cpp|5|check n == 2 has failed");
  EXPECT_EQ(expectation_in("server: ERROR: no route\nstep 3: Failure\n"), "none");
}

TEST(JsonReport, ReadsFormatOneAndWritesItBack) {
  const Report report = parse_report("\xEF\xBB\xBF" + read_file(INPUTS "format-1.json"), "r.json");
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_EQ(report.findings[0].stack[0].line, 41U);
  EXPECT_EQ(report.findings[0].other_stacks[0].stack[0].origin, Origin::System);
  EXPECT_EQ(report.counters.at("pruned"), Detail(int64_t{7}));
  const std::string written = format_json(report);
  EXPECT_EQ(format_json(parse_report(written, "r.json")), written);
}

TEST(JsonReport, RefusesWhatIsNoReport) {
  for (const std::string& text : std::vector<std::string>{
           "", "[]", R"({"format": 2, "findings": []})", R"({"format": 1})",
           R"({"format": 1, "findings": [{"id": 3, "kind": "crash"}]})", std::string(100'000, '[')}) {
    EXPECT_THROW(parse_report(text, "r.json"), Error) << text.substr(0, 80);
  }
}

}  // namespace
}  // namespace heddle
