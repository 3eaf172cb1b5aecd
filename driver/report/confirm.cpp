// Nothing is shown that has not happened again in a fresh process.
#include <algorithm>

#include "explore/simplify.h"
#include "report/describe.h"

namespace heddle {
namespace {

// What cutting preemptions may cost, in events, and in executions.
constexpr uint64_t kSimplifyEvents = 5'000'000;
constexpr uint64_t kMostAttempts = 300;

// A fork for each execution costs as much as this many events.
constexpr uint64_t kForkEvents = 50'000;

Request simplified(Explorer& explorer, const Request& replay, const StillShows& still_shows) {
  if (count_preemptions(replay.plan.choices) == 0 && replay.plan.choices.size() < 2) return replay;
  Worker& worker = explorer.spare_worker();
  const Response first = worker.run(replay);
  const uint64_t cost = first.events + (first.isolated_by.empty() ? 1 : kForkEvents);
  const auto attempts = static_cast<uint32_t>(std::min(kMostAttempts, kSimplifyEvents / cost));
  return still_shows(first) ? cut_preemptions(worker, replay, still_shows, attempts) : replay;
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

bool stays_stuck(Explorer& explorer, Request replay) {
  if (replay.plan.idle_limit >= kPatientIdleLimit) return true;
  replay.plan.idle_limit = kPatientIdleLimit;
  replay.plan.event_limit = kMaxEvents;
  const Response response = explorer.spare_worker().run(replay);
  return std::ranges::any_of(response.outcomes, [](const Outcome& outcome) {
    return may_end_later(outcome) || outcome.ending == Ending::LimitReached;
  });
}

std::optional<Finding> confirm_failure(Explorer& explorer, const Request& found_by, const Outcome& outcome,
                                       const Methods& methods) {
  const std::string place = sketch_failure(outcome, explorer.sites()).id;
  const auto is_same = [&](const Outcome& other) {
    return other.ending == outcome.ending && (outcome.rushed || !other.rushed) &&
           sketch_failure(other, explorer.sites()).id == place;
  };
  const Request original = replay_outcome(found_by, outcome);
  const Request simple = simplified(explorer, original, [&](const Response& response) {
    return std::ranges::any_of(response.outcomes, is_same);
  });
  for (const Request* replay : {&simple, &original}) {
    const ExecutionPtr execution = explorer.trace(*replay);
    if (execution->outcome.ending != outcome.ending || execution->divergence.diverged) continue;
    if (may_end_later(outcome) && !stays_stuck(explorer, *replay)) continue;
    Finding finding = describe_failure(execution, methods);
    finding.count = outcome.count;
    return finding;
  }
  return std::nullopt;
}

std::optional<Finding> confirm_race(Explorer& explorer, const Request& found_by, const Race& race,
                                    const Methods& methods) {
  const auto is_same = [&](const Race& other) { return same_sites(race, other); };
  const Request original = replay_of(found_by, race.choices);
  const Request simple = simplified(explorer, original, [&](const Response& response) {
    return std::ranges::any_of(response.races, is_same);
  });
  for (const Request* replay : {&simple, &original}) {
    const ExecutionPtr execution = explorer.trace(*replay);
    const auto again = std::ranges::find_if(execution->races, is_same);
    if (again == execution->races.end() || execution->divergence.diverged) continue;
    Finding finding = describe_race(execution, *again, methods);
    finding.count = race.count;
    return finding;
  }
  return std::nullopt;
}

ExecutionPtr nearest_passing(Explorer& explorer, const Finding& finding, const StillShows& ends_well) {
  constexpr size_t kTries = 20;
  const auto completes = [&](const Response& response) {
    return std::ranges::count(response.outcomes, Ending::Completed, &Outcome::ending) > 0 &&
           // Any result of calls that overlap might be the wrong one.
           (finding.execution->outcome.ending != Ending::Completed ||
            !calls_overlap(response.outcomes.front())) &&
           (finding.kind != FindingKind::DataRace || response.races.empty());
  };
  const StillShows passes = ends_well ? ends_well : completes;
  Request request = finding.execution->request;
  Worker worker(explorer.program(), nullptr);  // Its own, so that a task may call this.
  for (size_t tries = 0; tries < kTries; ++tries) {
    // Undo its last choice; once none is left, take any schedule.
    if (request.plan.choices.empty()) request.plan.strategy = StrategyKind::Random;
    if (!request.plan.choices.empty()) request.plan.choices.pop_back();
    request.plan.seed = tries;
    if (passes(worker.run(request))) return explorer.trace(request);
  }
  return nullptr;
}

}  // namespace heddle
