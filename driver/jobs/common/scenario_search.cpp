#include "jobs/common/scenario_search.h"

#include <algorithm>
#include <utility>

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

}  // namespace

bool search_scenario(ClassUnderTest& subject, const Scenario& scenario, Triage& triage, Reporter& reporter,
                     double until) {
  Budget& budget = subject.explorer().budget();
  const StrategyKind chosen = subject.plan(0).strategy;
  // Task 0 walks the tree of schedules, if any does.
  const size_t tasks = is_systematic(chosen) ? 1 : std::max<size_t>(2, subject.explorer().jobs());
  std::string continuation;
  uint64_t batch = kFirstBatch;
  for (uint64_t round = 0; !reporter.should_stop() && budget.fraction_spent() < until; ++round) {
    const uint64_t executions = std::clamp<uint64_t>(budget.executions_left() / tasks, 1, batch);
    const auto results = subject.explorer().map(tasks, [&](size_t task, Worker& worker) {
      Plan plan = subject.plan((round * tasks) + task);
      plan.executions = executions;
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
      if (!result) return false;
      refuse_untestable(subject.model(), scenario, *result);
      grew |= subject.learn_points(result->points);
      for (const Symptom& symptom : result->symptoms) triage.take(symptom, "");
    }
    const Examination& first = *results.front();
    const bool covered = first.response.exhaustive && !first.undecided;
    if (!grew && first.response.finished && (covered || is_systematic(chosen))) {
      reporter.note_tree(describe(subject.model(), scenario), first.plan.points);
      return covered;
    }
    continuation = grew || first.response.finished ? "" : first.response.continuation;
    if (results.back()->work < kBatchWork) batch *= 2;
  }
  return false;
}

}  // namespace heddle
