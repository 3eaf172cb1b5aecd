// Nothing is shown that has not happened again in a fresh process.
#include <algorithm>

#include "explore/follow_up.h"
#include "explore/simplify.h"
#include "report/describe.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace heddle {
namespace {

// What cutting preemptions may cost, in events, and in executions.
constexpr uint64_t kSimplifyEvents = 5'000'000;
constexpr uint64_t kMostAttempts = 300;

Request simplified(Explorer& explorer, const Request& replay, const StillShows& still_shows) {
  if (count_preemptions(replay.plan.choices) == 0 && replay.plan.choices.size() < 2) return replay;
  Request best = replay;
  follow_up(explorer.budget(), Stage::Shrinking, [&] {
    Worker& worker = explorer.spare_worker();
    const Response first = worker.run(replay);
    const uint64_t cost = first.events + (first.isolated_by.empty() ? 1 : kForkEvents);
    const auto attempts = static_cast<uint32_t>(std::min(kMostAttempts, kSimplifyEvents / cost));
    if (still_shows(first)) best = cut_preemptions(worker, replay, still_shows, attempts);
  });
  return best;
}

bool may_end_later(const Outcome& outcome) {
  return outcome.ending == Ending::Livelock || outcome.ending == Ending::Blocked;
}

bool calls_overlap(const Outcome& outcome) {
  return std::ranges::any_of(outcome.calls, [&](const CallResult& call) {
    return std::ranges::any_of(outcome.calls, [&](const CallResult& other) {
      return call.begin < other.begin && other.begin < call.end;
    });
  });
}

Request replay_outcome(const Request& found_by, const Outcome& outcome) {
  Request replay = replay_of(found_by, outcome.choices);
  if (outcome.serial_order < found_by.serial_orders.size())
    replay.serial_orders = {found_by.serial_orders[outcome.serial_order]};
  return replay;
}

}  // namespace

Finding as_first_seen(Finding sketch, const Request& replay) {
  sketch.id = id_of(sketch.fault);
  sketch.preemptions = count_preemptions(replay.plan.choices);
  sketch.schedule.plan = replay.plan;
  if (!replay.serial_orders.empty()) sketch.schedule.serial_order = replay.serial_orders.front();
  sketch.details["replayed"] = false;
  sketch.explanation.push_back(concat(interrupted() ? "The job was interrupted" : "The time ran out",
                                      " before this was replayed. `heddle replay` shows the interleaving."));
  return sketch;
}

bool stays_stuck(Explorer& explorer, Request replay) {
  if (replay.plan.idle_limit >= kConfirmingIdleLimit) return true;
  replay.plan.idle_limit = kConfirmingIdleLimit;
  replay.plan.event_limit = kMaxEvents;
  const Response response = explorer.spare_worker().run(replay);
  return std::ranges::any_of(response.outcomes, [](const Outcome& outcome) {
    return may_end_later(outcome) || outcome.ending == Ending::LimitReached;
  });
}

std::optional<Finding> confirm_failure(Explorer& explorer, const Request& found_by, const Outcome& outcome,
                                       const Methods& methods) {
  const Finding sketch = sketch_failure(outcome, explorer.sites(), methods);
  const auto is_same = [&](const Outcome& other) {
    return other.ending == outcome.ending && (outcome.timed_out_early || !other.timed_out_early) &&
           sketch_failure(other, explorer.sites()).id == sketch.id;
  };
  const Request original = replay_outcome(found_by, outcome);
  const Request simple = simplified(explorer, original, [&](const Response& response) {
    return std::ranges::any_of(response.outcomes, is_same);
  });
  std::optional<Finding> finding;
  const bool decided = follow_up(explorer.budget(), Stage::Confirming, [&] {
    for (const Request* replay : {&simple, &original}) {
      const ExecutionPtr execution = explorer.trace(*replay);
      if (execution->outcome.ending != outcome.ending || execution->divergence.diverged) continue;
      finding = describe_failure(execution, methods);
      finding->count = outcome.count;
      if (!may_end_later(outcome) || stays_stuck(explorer, *replay)) return;
      finding.reset();
    }
  });
  if (decided) return finding;
  if (!finding) {
    finding = as_first_seen(sketch, simple);
    finding->output = outcome.output;
  }
  finding->in_doubt = may_end_later(outcome);
  return finding;
}

std::optional<Finding> confirm_race(Explorer& explorer, const Request& found_by, const Race& race,
                                    const Methods& methods) {
  const auto is_same = [&](const Race& other) { return same_sites(race, other); };
  const Request original = replay_of(found_by, race.choices);
  const Request simple = simplified(explorer, original, [&](const Response& response) {
    return std::ranges::any_of(response.races, is_same);
  });
  std::optional<Finding> finding;
  const bool decided = follow_up(explorer.budget(), Stage::Confirming, [&] {
    for (const Request* replay : {&simple, &original}) {
      const ExecutionPtr execution = explorer.trace(*replay);
      const auto again = std::ranges::find_if(execution->races, is_same);
      if (again == execution->races.end() || execution->divergence.diverged) continue;
      finding = describe_race(execution, *again, methods);
      finding->count = race.count;
      return;
    }
  });
  return decided ? finding : as_first_seen(sketch_race(race, explorer.sites(), methods), simple);
}

ExecutionPtr nearest_passing(Explorer& explorer, const Finding& finding, const StillShows& ends_well) {
  constexpr size_t kTries = 20;
  if (!finding.execution) return nullptr;
  const auto completes = [&](const Response& response) {
    return std::ranges::count(response.outcomes, Ending::Completed, &Outcome::ending) > 0 &&
           // Any result of calls that overlap might be the wrong one.
           (finding.execution->outcome.ending != Ending::Completed ||
            !calls_overlap(response.outcomes.front())) &&
           (finding.kind != FindingKind::DataRace || response.races.empty());
  };
  const StillShows passes = ends_well ? ends_well : completes;
  Request request = finding.execution->request;
  ExecutionPtr passing;
  follow_up(explorer.budget(), Stage::Shrinking, [&] {
    for (size_t tries = 0; tries < kTries && !passing; ++tries) {
      // Undo its last choice; once none is left, take any schedule.
      if (request.plan.choices.empty()) request.plan.strategy = StrategyKind::Random;
      if (!request.plan.choices.empty()) request.plan.choices.pop_back();
      request.plan.seed = tries;
      if (passes(explorer.spare_worker().run(request))) passing = explorer.trace(request);
    }
  });
  return passing;
}

}  // namespace heddle
