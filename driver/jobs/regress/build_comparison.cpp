#include "jobs/regress/build_comparison.h"

#include <algorithm>
#include <utility>

#include "explore/follow_up.h"
#include "jobs/regress/unreached.h"
#include "support/error.h"
#include "support/interrupt.h"
#include "support/random.h"
#include "support/text.h"

namespace heddle {
namespace {

// The old build gets several times the executions that the new one needed, to show the same failure.
constexpr uint64_t kLeastOldExecutions = 500;
constexpr uint64_t kOldEffort = 6;

// What the search of the change gets. A short one comes on top of the time limit, and a long one out of it.
constexpr double kAimedShare = 0.4;
constexpr double kUncountedSeconds = 2;
constexpr double kShareOfALongLimit = 0.1;
constexpr double kAimedSamplingShare = 0.5;

SearchOptions aimed_options(SearchOptions options, const Budget& budget) {
  options.seed = derive_seed(options.seed, UINT64_MAX);
  if (options.executions)
    options.executions = 1 + static_cast<uint64_t>(kAimedShare * static_cast<double>(*options.executions));
  if (budget.timed()) {
    const double seconds = budget.seconds_left();
    options.seconds =
        std::max(std::min(kAimedShare * seconds, kUncountedSeconds), kShareOfALongLimit * seconds);
  }
  return options;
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
  if (counts.trace_events > 0) {
    report.scope.notes.push_back(
        concat("The change impacted ", with_commas(impacted), " of ", with_commas(counts.accesses),
               " shared accesses (", with_commas(counts.new_accesses),
               " new). Patterns with one: ", with_commas(counts.patterns),
               ", of which locks and ordering allow ", with_commas(counts.feasible), "."));
  }
  if (counts.is_partial) {
    report.scope.notes.emplace_back(
        "The search for atomicity violations was cut short by its share of the budget, or by the length of "
        "an execution.");
  }
}

}  // namespace

BuildComparison::BuildComparison(Explorer& older, Explorer& newer, const RegressOptions& regress,
                                 const SearchOptions& options, Reporter& reporter)
    : newer_(newer),
      regress_(regress),
      options_(options),
      reporter_(reporter),
      budget_(newer.budget()),
      matching_(older.sites(), newer.sites()),
      faults_(matching_),
      old_(older, matching_, faults_, budget_),
      aimed_options_(aimed_options(options, budget_)) {}

void BuildComparison::run() {
  try {
    search_change();
    if (!interrupted() && !(options_.fail_fast && !reporter_.report().findings.empty()))
      search_whole_program();
  } catch (...) {
    finish();
    throw;
  }
  finish();
  if (!interrupted() && !(options_.fail_fast && !reporter_.report().findings.empty())) require_tested();
}

// It has its own budget, workers and points, so that the other search is exactly that of `heddle run`.
void BuildComparison::search_change() {
  if (aimed_options_.seconds.value_or(0) <= kUncountedSeconds) pause_.emplace(budget_);
  Explorer explorer(newer_.program(), aimed_options_, aimed_budget_.emplace(aimed_options_));
  ProgramSearch search(explorer, aimed_options_, reporter_,
                       [&](Finding finding, const std::string& sketch_id) {
                         // The other search may have the time to replay it.
                         if (!finding.execution)
                           return void(unreplayed_.emplace_back(std::move(finding), sketch_id));
                         deliver(std::move(finding), sketch_id);
                       });
  search.plan().coverage = true;
  InterleavingSelection selection(explorer, search, old_, faults_, reporter_, regress_.uses_impact);
  follow_up(*aimed_budget_, Stage::Shrinking, [&] {
    selection.run();
    if (search.passed() > 0 && !search.plan().focus.empty()) search.run_until(kAimedSamplingShare);
  });
  pause_.reset();
  selection.report_violations();
  write_counts(selection.counts(), reporter_.report());
  count(search);
}

// Also when nothing is impacted: a changed constant or comparison shows in no site.
void BuildComparison::search_whole_program() {
  ProgramSearch search(newer_, options_, reporter_, [&](Finding finding, const std::string& sketch_id) {
    deliver(std::move(finding), sketch_id);
  });
  search.plan().coverage = true;
  search.run();
  count(search);
}

void BuildComparison::count(const ProgramSearch& search) {
  passed_ += search.passed();
  covered_.insert(search.covered().begin(), search.covered().end());
}

void BuildComparison::finish() {
  pause_.reset();
  for (auto& [finding, sketch_id] : unreplayed_) {
    Finding sketch = finding;
    sketch.id = sketch_id;
    if (reporter_.is_new(sketch)) deliver(std::move(finding), sketch_id);
  }
  if (aimed_budget_)
    budget_.count_executions(aimed_budget_->stats().executions, aimed_budget_->stats().steps);
  reporter_.report().counters["old_executions"] = static_cast<int64_t>(old_.executions());
}

void BuildComparison::deliver(Finding finding, const std::string& sketch_id) {
  pause_.reset();
  const uint64_t spent = budget_.stats().executions + aimed_budget_->stats().executions;
  const Presence presence = old_.has(finding, std::max(kLeastOldExecutions, kOldEffort * spent));
  if (presence == Presence::Shown) return reporter_.add_other(std::move(finding), kAlreadyThere, sketch_id);
  finding.explanation.push_back(
      presence == Presence::NotTried
          ? "The job ended before the old build could be tried, so that may have this fault too."
          : concat("The old build did not show this under the same schedule, nor in ",
                   counted(old_.executions(), "execution"), "."));
  reporter_.add(std::move(finding), sketch_id);
}

void BuildComparison::require_tested() {
  std::vector<UntestedChange> untested = unreached_changes(matching_, covered_);
  if (passed_ == 0) {
    const std::vector<Finding>& others = reporter_.report().other_findings;
    const auto failure = std::ranges::find_if(others, [](const Finding& other) {
      return other.kind != FindingKind::DataRace && other.kind != FindingKind::Atomicity;
    });
    if (failure != others.end()) {
      untested.insert(untested.begin(),
                      {"all that comes after " + title_of(*failure), "no execution passed"});
    } else if (reporter_.report().findings.empty()) {
      untested.insert(untested.begin(), {"the end of the program", "no execution passed"});
    }
  }
  report_untested(untested, regress_.allow_untested,
                  "Make the test reach it, or accept this with --allow-untested.", reporter_);
}

}  // namespace heddle
