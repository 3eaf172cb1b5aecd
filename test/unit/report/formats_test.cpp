#include "report/formats.h"

#include <gtest/gtest.h>
#include <llvm/Support/JSON.h>

#include "report/causes.h"
#include "report/comparison.h"
#include "report/reporter.h"
#include "report/timeline.h"
#include "support/error.h"
#include "support/text.h"

namespace heddle {
namespace {

Finding finding_of(FindingKind kind, const std::string& id, const std::string& related_race = "") {
  Finding finding;
  finding.kind = kind;
  finding.id = finding.message = id;
  finding.related_race = related_race;
  return finding;
}

llvm::json::Array sarif_results(const Report& report) {
  const llvm::json::Value log = llvm::cantFail(llvm::json::parse(format_sarif(report)));
  return *log.getAsObject()->getArray("runs")->front().getAsObject()->getArray("results");
}

TEST(Sarif, GivesEveryKindAFileAndNoStackTwice) {
  const Stack library_only = {{"wait()", "", 0, Origin::System}};
  const Stack in_source = {{"wait()", "mutex.h", 1, Origin::System}, {"work()", "pool.c", 7}};
  for (const Stack& stack : {Stack(), library_only, in_source}) {
    Report report;
    report.scope.subject = "program";
    for (const std::string& kind : kind_names()) {
      Finding& finding = report.findings.emplace_back(finding_of(parse_finding_kind(kind), kind));
      finding.stack = stack;
      finding.stack_label = "worker waits";
      finding.other_stacks.assign(2, {finding.stack_label, stack});
    }
    const llvm::json::Array results = sarif_results(report);
    ASSERT_EQ(results.size(), kind_names().size());
    for (const llvm::json::Value& result : results) {
      const llvm::json::Array& locations = *result.getAsObject()->getArray("locations");
      ASSERT_EQ(locations.size(), 1U);
      const llvm::json::Object* physical = locations.front().getAsObject()->getObject("physicalLocation");
      ASSERT_NE(physical, nullptr);
      EXPECT_EQ(physical->getObject("artifactLocation")->getString("uri").value_or("").str(),
                stack == in_source ? "pool.c" : "program");
      EXPECT_EQ(result.getAsObject()->getArray("stacks")->size(), stack.empty() ? 0U : 1U);
    }
  }
}

TEST(Sarif, HasNoResultForAKnownFinding) {
  Report report;
  report.other_findings = {finding_of(FindingKind::Crash, "crash-000001")};
  report.other_findings.front().excuse = "in the baseline";
  EXPECT_TRUE(sarif_results(report).empty());
  EXPECT_NE(format_sarif(report).find("crash-000001"), std::string::npos);
}

TEST(Junit, GivesEachCaseANameOfItsOwn) {
  Report report;
  report.scope.skipped = {{"put", "a"}, {"put (2)", "b"}, {"put", "c"}, {"search", "d"}};
  const std::string xml = format_junit(report);
  for (const char* name : {"put", "put (2)", "put (3)", "search", "search (2)"})
    EXPECT_EQ(llvm::StringRef(xml).count(concat("<testcase name=\"", name, '"')), 1U) << name;
}

TEST(Severity, OfARaceIsThatOfTheWorstUnderIt) {
  Report report;
  report.findings = {finding_of(FindingKind::DataRace, "harmless"),
                     finding_of(FindingKind::Assertion, "check"), finding_of(FindingKind::DataRace, "race"),
                     finding_of(FindingKind::Crash, "crash", "race"),
                     finding_of(FindingKind::MemoryError, "freed")};
  std::vector<std::string> ids;
  for (const Cause& cause : causes_of(report.findings)) {
    ids.push_back(cause.head->id);
    for (const Finding* other : cause.others) ids.push_back("+" + other->id);
  }
  EXPECT_EQ(join(ids, " "), "freed race +crash check harmless");
  ids.clear();
  for (const Finding& finding : parse_report(format_json(report), "r.json").findings)
    ids.push_back(finding.id);
  EXPECT_EQ(join(ids, " "), "freed race check harmless crash");
}

TEST(JsonReport, KeepsTimelinesAndRefusesRowsThatPointOutside) {
  Report report;
  Finding& finding = report.findings.emplace_back(finding_of(FindingKind::Crash, "crash-000001"));
  const auto timelines = std::make_shared<Timelines>();
  timelines->strings = {"", "read x"};
  timelines->failing = {.threads = {"main"}, .events = 9, .rows = {{.number = 8, .text = 1}}};
  finding.timelines = timelines;
  report.scope.coverage["a.c"] = {{3, LineState::SeveralThreads}, {4, LineState::NotRun}};
  const Report again = parse_report(format_json(report), "r.json");
  EXPECT_EQ(again.findings.front().timelines->failing.rows.front().number, 8);
  EXPECT_EQ(again.scope.coverage, report.scope.coverage);
  timelines->failing.rows.front().file = 2;
  EXPECT_THROW(parse_report(format_json(report), "r.json"), Error);
}

TEST(Page, OfMergedReportsCopiesNothingButSource) {
  Report report;
  report.command = "merge";
  report.findings = {finding_of(FindingKind::Crash, "a"), finding_of(FindingKind::Crash, "b")};
  report.findings[0].stack = {{"f()", INPUTS "format-1.json", 1}};
  report.findings[1].stack = {{"f()", INPUTS "../report_test.cpp", 1}};
  const std::string page = format_html(report);
  EXPECT_EQ(page.find("memory_model"), std::string::npos);
  EXPECT_NE(page.find("ShowsCallsInLanes"), std::string::npos);
}

// Each event is a step of its own. The trace keeps the first, and those from `step_after_gap` on.
Execution with_gap(const std::vector<ThreadId>& threads_after_gap, uint32_t step_after_gap,
                   uint32_t switch_step) {
  Execution execution;
  execution.sites = std::make_shared<SiteTable>(std::vector<std::string>());
  execution.trace.events.emplace_back().step = 1;
  execution.trace.gap_at = 1;
  execution.trace.dropped = step_after_gap - 2;
  for (const ThreadId thread : threads_after_gap) {
    Event& event = execution.trace.events.emplace_back();
    event.thread = thread;
    event.step = step_after_gap++;
  }
  if (switch_step != 0) execution.outcome.choices = {{switch_step, 0, 1, ChoiceKind::Thread, 1}};
  return execution;
}

TEST(Comparison, FindsTheDifferenceInTracesThatDroppedDifferentAmounts) {
  const Comparison comparison =
      compare_executions(with_gap({0, 0, 0, 1, 0}, 1000, 1003), with_gap({0, 0, 0, 1}, 1002, 0));
  EXPECT_EQ(comparison.failing.first_difference, 4U);
  EXPECT_EQ(comparison.passing.first_difference, 2U);
  EXPECT_EQ(comparison.failing.counterparts[3], 1U);
  EXPECT_EQ(comparison.failing.counterparts[4], 4U);
}

TEST(Comparison, NamesNoDifferenceIfItWasDropped) {
  EXPECT_FALSE(
      compare_executions(with_gap({0, 1}, 1000, 500), with_gap({1, 0}, 1000, 0)).failing.first_difference);
}

TEST(Reporter, WarnsOnlyOfWhatNeverHappenedAgain) {
  const SearchOptions options;
  const Budget budget(options);
  Reporter reporter("merge", options, budget);
  testing::internal::CaptureStderr();
  reporter.conduct([&] {
    reporter.note_unrepeated(finding_of(FindingKind::Crash, "confirmed later"));
    reporter.note_unrepeated(finding_of(FindingKind::Crash, "seen once"));
    reporter.add(finding_of(FindingKind::Crash, "crash-000001"), "confirmed later");
  });
  const std::string warnings = testing::internal::GetCapturedStderr();
  EXPECT_NE(warnings.find("seen once"), std::string::npos);
  EXPECT_EQ(warnings.find("confirmed later"), std::string::npos);
}

}  // namespace
}  // namespace heddle
