#include "jobs/minimize/reduce_schedule.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "classes/lift/past_steps.h"
#include "classes/serial_orders.h"
#include "jobs/minimize/original.h"
#include "report/describe.h"

namespace heddle {
namespace {

// In steps, over all executions of one attempt.
constexpr uint64_t kNearbySearch = 200'000;
constexpr uint64_t kFewestNearby = 4;
constexpr uint64_t kMostNearby = 500;
constexpr uint32_t kAttemptsPerCut = 200;
constexpr int kFreshStarts = 8;

uint64_t executions_near(uint64_t steps) {
  return std::clamp(kNearbySearch / (steps + 1), kFewestNearby, kMostNearby);
}

std::vector<PastStep> of_threads(std::vector<PastStep> past_steps, const Items& threads) {
  const std::set<uint32_t> kept(threads.begin(), threads.end());
  std::erase_if(past_steps,
                [&](const PastStep& step) { return step.track != 0 && !kept.contains(step.track); });
  return past_steps;
}

std::pair<uint32_t, size_t> complexity_of(const Request& replay) {
  return {count_preemptions(replay.plan.choices), replay.plan.choices.size()};
}

}  // namespace

std::optional<Finding> find_in_replay(Replayable& test, const Request& replay, const std::string& id) {
  std::vector<Finding> findings = test.judge(test.explorer().trace(replay));
  const auto finding = std::ranges::find(findings, id, &Finding::id);
  return finding == findings.end() ? std::nullopt : std::optional(std::move(*finding));
}

ScheduleReducer::ScheduleReducer(Replayable& test, const Finding& original)
    : test_(test), original_(original), best_(original.execution->request) {
  if (const Race* race = race_of(original)) race_ = *race;
}

std::optional<std::vector<Choice>> ScheduleReducer::showing(const Response& response) const {
  if (race_) {
    const auto again =
        std::ranges::find_if(response.races, [&](const Race& race) { return same_sites(race, *race_); });
    return again == response.races.end() ? std::nullopt : std::optional(again->choices);
  }
  const Outcome& first = original_.execution->outcome;
  const SiteTable& sites = *original_.execution->sites;
  for (const Outcome& outcome : response.outcomes) {
    if (outcome.ending != first.ending || (outcome.timed_out_early && !first.timed_out_early)) continue;
    const Request replay = replay_of(best_, outcome.choices);
    bool alike = false;
    if (first.ending == Ending::Deadlock || first.ending == Ending::Livelock) {
      alike = original_.fault == describe_failure(test_.explorer().trace(replay)).fault;
    } else if (is_failure(first.ending)) {
      alike = failure_fault(outcome, sites) == failure_fault(first, sites);
    } else {
      // Where the ending is no fault in itself, only the job that found it can tell.
      alike = find_in_replay(test_, replay, original_.id).has_value();
    }
    if (alike) return outcome.choices;
  }
  return std::nullopt;
}

bool ScheduleReducer::retrace(std::vector<PastStep> past_steps, uint64_t executions) {
  test_.explorer().budget().count_tests();
  Request request = best_;
  request.plan.strategy = StrategyKind::Retrace;
  request.plan.past_steps = std::move(past_steps);
  request.plan.disturb = true;
  for (const uint64_t count : {uint64_t{1}, executions}) {
    request.plan.seed = test_.explorer().plan(++plans_).seed;
    request.plan.executions = count;
    if (auto choices = showing(test_.explorer().run(request))) {
      best_.plan.choices = std::move(*choices);
      return true;
    }
    if (executions == 1) break;
  }
  return false;
}

void ScheduleReducer::sideline_threads(bool only_exactly) {
  Explorer& explorer = test_.explorer();
  Response traced = trace_steps(explorer.worker(), best_);
  Items threads;
  for (uint32_t thread = 1; thread < traced.trace.threads.size(); ++thread) threads.push_back(thread);
  threads_ = threads;
  std::vector<PastStep> past_steps = past_steps_of_threads(traced, explorer.sites());
  const auto still_fails = [&](const Items& kept) {
    const Request before = best_;
    if (!retrace(of_threads(past_steps, kept), only_exactly ? 1 : executions_near(traced.steps)))
      return false;
    if (only_exactly && count_preemptions(best_.plan.choices) > count_preemptions(before.plan.choices)) {
      best_ = before;
      return false;
    }
    threads_ = kept;
    traced = trace_steps(explorer.worker(), best_);
    past_steps = past_steps_of_threads(traced, explorer.sites());
    return true;
  };
  delta_debug(threads, still_fails, [&] { return should_stop(); });
}

void ScheduleReducer::cut() {
  const StillShows still_shows = [&](const Response& response) {
    if (!showing(response)) return false;
    // Every attempt that gets here is simpler, and must survive an interruption.
    best_.plan.choices = response.outcomes.front().choices;
    return true;
  };
  for (std::pair<uint32_t, size_t> before = {UINT32_MAX, 0};
       complexity_of(best_) < before && !should_stop();) {
    before = complexity_of(best_);
    best_ = cut_preemptions(test_.explorer().worker(), best_, still_shows, kAttemptsPerCut);
  }
}

// The same threads one after another, with a few detours: often simpler than anything that edits can reach.
void ScheduleReducer::start_afresh(const Items& threads) {
  const Response traced = trace_steps(test_.explorer().worker(), best_);
  std::vector<PastStep> past_steps =
      of_threads(past_steps_of_threads(traced, test_.explorer().sites()), threads);
  std::multimap<uint32_t, PastStep> by_thread;
  for (const PastStep& step : past_steps) by_thread.emplace(step.track, step);
  std::ranges::transform(by_thread, past_steps.begin(), [](const auto& entry) { return entry.second; });
  for (int start = 0; start < kFreshStarts && count_preemptions(best_.plan.choices) > 1 && !should_stop();
       ++start) {
    const Request before = best_;
    if (retrace(past_steps, executions_near(traced.steps))) cut();
    if (complexity_of(before) < complexity_of(best_)) best_ = before;
  }
}

void ScheduleReducer::run() {
  if (!original_.schedule.program) return cut();
  sideline_threads(false);
  // From here on, an edit may hand the failure to other threads.
  const Items threads = std::exchange(threads_, std::nullopt).value_or(Items());
  cut();
  start_afresh(threads);
  const Request& original = original_.execution->request;
  if (count_preemptions(original.plan.choices) < count_preemptions(best_.plan.choices)) best_ = original;
  sideline_threads(true);
}

}  // namespace heddle
