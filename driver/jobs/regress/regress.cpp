#include "jobs/regress/regress.h"

#include <algorithm>

#include "jobs/regress/atomicity.h"
#include "jobs/regress/selection.h"
#include "jobs/run/program_replay.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

// The old build gets several times the executions that the new one needed, to show the same failure.
constexpr uint64_t kLeastOldExecutions = 500;
constexpr uint64_t kOldEffort = 6;

// They may still load different libraries, but then the libraries' sites differ.
bool are_identical(const Explorer& older, const Explorer& newer) {
  if (read_file(older.program().path) != read_file(newer.program().path)) return false;
  if (inspect_program(newer.program().path) != ProgramKind::Instrumented) return false;
  for (SiteId site = 1; site <= std::max(older.sites().size(), newer.sites().size()); ++site) {
    const Site before = older.sites().site(site);
    const Site after = newer.sites().site(site);
    if (before.identity != after.identity || before.line != after.line || before.file != after.file)
      return false;
  }
  return true;
}

void write_counts(const SelectionCounts& counts, Report& report) {
  const uint64_t impacted = counts.new_accesses + counts.altered_accesses;
  for (const auto& [name, count] : {std::pair("trace_events", counts.trace_events),
                                    {"accesses", counts.accesses},
                                    {"impacted", impacted},
                                    {"patterns", counts.patterns},
                                    {"feasible", counts.feasible},
                                    {"enforced", counts.enforced}}) {
    report.counters[name] = static_cast<int64_t>(count);
  }
  report.counters["impact_seconds"] = counts.impact_seconds;
  report.scope.notes.push_back(
      concat("The change impacted ", with_commas(impacted), " of ", with_commas(counts.accesses),
             " shared accesses (", with_commas(counts.new_accesses),
             " new). Patterns with one: ", with_commas(counts.patterns),
             ", of which locks and ordering allow ", with_commas(counts.feasible), "."));
}

void compare_builds(Explorer& older, Explorer& newer, const SearchOptions& options, Reporter& reporter,
                    bool uses_impact) {
  const SiteMatching matching(older.sites(), newer.sites());
  OldBuild old(older, matching);
  const auto deliver = [&](Finding finding, const std::string& sketch_id) {
    const uint64_t spent = newer.budget().stats().executions - old.executions();
    if (old.has(finding, std::max(kLeastOldExecutions, kOldEffort * spent))) {
      reporter.add_other(std::move(finding), kAlreadyThere, sketch_id);
      return;
    }
    finding.explanation.push_back(concat("The old build did not show this under the same schedule, nor in ",
                                         counted(old.executions(), "execution"), "."));
    reporter.add(std::move(finding), sketch_id);
  };
  ProgramSearch search(newer, options, reporter, deliver);
  InterleavingSelection selection(newer, search, old, matching, reporter, uses_impact);
  selection.run();
  write_counts(selection.counts(), reporter.report());
  // Also when nothing is impacted: a changed constant or comparison shows in no site.
  search.run();
}

class AtomicityReplay final : public Replayable {
 public:
  AtomicityReplay(const Schedule& schedule, const SearchOptions& options, Budget& budget)
      : schedule_(schedule), program_(open_program_replay(schedule, options, budget)) {}

  Explorer& explorer() override { return program_->explorer(); }
  Request request() override { return program_->request(); }
  void search(Reporter& reporter) override { program_->search(reporter); }

  std::vector<Finding> judge(const ExecutionPtr& execution) override {
    std::vector<Finding> findings = program_->judge(execution);
    if (std::optional<Finding> finding = describe_violation(execution, schedule_)) {
      finding->schedule.program = explorer().program();
      findings.push_back(std::move(*finding));
    }
    return findings;
  }

 private:
  Schedule schedule_;
  std::unique_ptr<Replayable> program_;
};

}  // namespace

int regress(const Program& older, const Program& newer, const SearchOptions& options, bool uses_impact) {
  Budget budget(options);
  Reporter reporter("regress", options, budget);
  reporter.report().scope.subject = display_path(newer.path);
  return reporter.conduct([&] {
    Explorer old_explorer(older, options, budget);
    Explorer new_explorer(newer, options, budget);
    if (are_identical(old_explorer, new_explorer)) {
      reporter.say("heddle: the two builds are identical, so there is nothing to search");
      return;
    }
    budget.count_tests();
    compare_builds(old_explorer, new_explorer, options, reporter, uses_impact);
  });
}

std::unique_ptr<Replayable> open_atomicity_replay(const Schedule& schedule, const SearchOptions& options,
                                                  Budget& budget) {
  return std::make_unique<AtomicityReplay>(schedule, options, budget);
}

}  // namespace heddle
