#include "classes/scenario_search.h"

#include <algorithm>
#include <utility>

#include "report/thread_coverage.h"
#include "report/time_outs.h"
#include "scenario/text.h"
#include "support/error.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr uint64_t kFirstBatch = 16;
constexpr uint64_t kBatchWork = 4'000'000;

bool is_systematic(StrategyKind strategy) {
  return strategy == StrategyKind::Dpor || strategy == StrategyKind::Bounded;
}

bool ends_in_prefix(const Scenario& scenario, const Outcome& outcome) {
  const size_t last = scenario.prefix.size() - 1;
  return !scenario.prefix.empty() && last < outcome.calls.size() &&
         outcome.calls[last].status != CallStatus::Returned;
}

void refuse_untestable(const ClassModel& model, const Scenario& scenario, const Examination& examination) {
  const std::string test = concat("the test '", describe(model, scenario), "' ");
  if (examination.fails_serially) {
    throw Error(test +
                "also fails when its calls run one after another, so it shows nothing about concurrency");
  }
  for (const Outcome& outcome : examination.response.outcomes) {
    if (outcome.refused) throw Error(concat(test, "is not run to its end: ", outcome.message));
    if (outcome.ending == Ending::Uncontrolled)
      throw Error(concat(test, "cannot be controlled: ", outcome.message));
  }
}

// What the batches of one scenario have shown between them.
class Tally {
 public:
  Tally(const ClassUnderTest& subject, const Scenario& scenario)
      : subject_(subject), scenario_(scenario), coverage_(subject.sites()), set_aside_(subject.options()) {}

  void add(const Examination& examination) {
    coverage_.add(examination.response);
    for (const Outcome& outcome : examination.response.outcomes) {
      set_aside_.add(outcome);
      if (outcome.limit == Limit::Events || outcome.limit == Limit::Stall || outcome.limit == Limit::Memory)
        limit_ = outcome.message;
      (ends_in_prefix(scenario_, outcome) ? ended_in_prefix_ : passed_prefix_) = true;
    }
  }

  bool has_gaps() const { return coverage_.has_gaps() || subject_.options().trust_sleeps; }

  // Throws Error if it has found nothing and may not say so.
  void conclude(Report& report) const {
    coverage_.describe_gaps(report.scope);
    if (set_aside_.executions() > 0) report.scope.notes.push_back(set_aside_.note());
    if (!report.findings.empty()) return;
    const std::string test = concat("the test '", describe(subject_.model(), scenario_), "' ");
    if (ended_in_prefix_ && !passed_prefix_)
      throw Error(test + "never starts its threads: a call of its prefix blocks, throws or cannot be made");
    if (!limit_.empty()) throw Error(concat(test, "did not always come to an end: ", limit_));
  }

 private:
  const ClassUnderTest& subject_;
  const Scenario& scenario_;
  ThreadCoverage coverage_;
  SetAside set_aside_;
  std::string limit_;
  bool ended_in_prefix_ = false;
  bool passed_prefix_ = false;
};

// Returns whether every schedule was run and judged.
bool search_batches(ClassUnderTest& subject, const Scenario& scenario, Triage& triage, Reporter& reporter,
                    double until, Tally& tally) {
  Budget& budget = subject.explorer().budget();
  const StrategyKind chosen = subject.plan(0).strategy;
  // Task 0 walks the tree of schedules, if any does.
  const size_t tasks = is_systematic(chosen) ? 1 : std::max<size_t>(2, subject.explorer().jobs());
  std::string continuation;
  bool all_judged = true;  // Since the walk of the tree began.
  uint64_t batch = kFirstBatch;
  for (uint64_t round = 0; !reporter.should_stop() && budget.fraction_spent() < until; ++round) {
    const uint64_t executions = std::clamp<uint64_t>(budget.executions_left() / tasks, 1, batch);
    const auto results = subject.explorer().map(tasks, [&](size_t task, Worker& worker) {
      Plan plan = subject.plan((round * tasks) + task);
      plan.executions = executions;
      plan.thread_coverage = true;
      if (task == 0 && chosen == StrategyKind::Auto) plan.strategy = StrategyKind::Dpor;
      if (is_systematic(plan.strategy)) {
        plan.continuation = continuation;
        plan.part = subject.options().shard;
        plan.parts = subject.options().shards;
      }
      return examine(subject, worker, scenario, std::move(plan));
    });
    bool grew = false;
    for (const std::optional<Examination>& result : results) {
      if (!result) continue;
      tally.add(*result);
      refuse_untestable(subject.model(), scenario, *result);
      grew |= subject.learn_points(result->points);
      for (const Symptom& symptom : result->symptoms) triage.take(symptom, "");
    }
    if (std::ranges::any_of(results, [](const auto& result) { return !result; })) return false;
    const Examination& first = *results.front();
    all_judged &= !first.undecided;
    const bool covered = first.response.exhaustive && all_judged;
    if (!grew && first.response.finished && (covered || is_systematic(chosen))) {
      reporter.note_tree(describe(subject.model(), scenario), first.plan.points);
      return covered;
    }
    continuation = grew || first.response.finished ? "" : first.response.continuation;
    all_judged |= continuation.empty();
    if (results.back()->work < kBatchWork) batch *= 2;
  }
  return false;
}

}  // namespace

bool search_scenario(ClassUnderTest& subject, const Scenario& scenario, Triage& triage, Reporter& reporter,
                     double until) {
  Tally tally(subject, scenario);
  const bool covered = search_batches(subject, scenario, triage, reporter, until, tally);
  tally.conclude(reporter.report());
  return covered && !tally.has_gaps();
}

}  // namespace heddle
