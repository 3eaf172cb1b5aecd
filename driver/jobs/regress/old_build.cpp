#include "jobs/regress/old_build.h"

#include <algorithm>
#include <utility>

#include "analysis/predict.h"
#include "explore/follow_up.h"
#include "report/describe.h"
#include "support/interrupt.h"

namespace heddle {
namespace {

constexpr uint64_t kStrayingExecutions = 48;
constexpr uint64_t kExecutionsOfARequest = 250;
constexpr uint64_t kMillisecondsOfARequest = 100;
constexpr double kShareOfTheTime = 0.3;
// A failure ends its execution, which in a build without it may go on for far longer.
constexpr uint64_t kEventsFactor = 4;
constexpr uint64_t kLeastEventLimit = 4'000'000;

}  // namespace

OldBuild::OldBuild(Explorer& explorer, const SiteMatching& matching, const FaultMatching& faults,
                   Budget& budget)
    : explorer_(explorer),
      matching_(matching),
      fault_matching_(faults),
      budget_(budget),
      seconds_to_search_(kShareOfTheTime * budget.seconds_left()) {}

Request OldBuild::translated(Request request) const {
  std::vector<SiteIdentity> points;
  for (const SiteIdentity point : std::exchange(request.plan.points, {}))
    points.push_back(matching_.in_old(point));
  add_points(request.plan.points, points);
  return request;
}

Request OldBuild::guided_by(const Execution& execution, const Request& replay, uint64_t executions) const {
  std::vector<Waypoint> waypoints;
  const Events events = unbroken_events(execution.trace);
  const Steps steps(events);
  for (StepIndex step = 0; step < steps.size(); ++step) {
    const Event& event = events[steps[step].first];
    // A thread that waited for a site that the old build lacks would run to its end.
    if (event.step == 0 || (event.site != kNoSite && !matching_.is_matched(Version::New, event.site)))
      continue;
    waypoints.push_back({static_cast<uint32_t>(matching_.key(Version::New, event.site)), event.thread, 0});
  }
  Request guided = guided_request(replay, std::move(waypoints), executions);
  if (budget_.timed()) guided.plan.milliseconds = kMillisecondsOfARequest;
  return guided;
}

Trace OldBuild::record(const Request& request) {
  const Request old_request = translated(request);
  Response response = explorer_.run(old_request);
  learn(old_request, response);
  return std::move(response.trace);
}

Trace OldBuild::follow(const Execution& execution) {
  Request guided = guided_by(execution, execution.request, 1);
  guided.plan.trace = true;
  return record(guided);
}

void OldBuild::learn(const Request& request, const Response& response) {
  executions_ += response.executions;
  add_points(points_, response.new_points);
  // Sketches are coarse, so an execution that was aimed at a fault is traced in any case.
  const auto put_aside = [&](const Finding& sketch, const std::vector<Choice>& choices) {
    if (sketches_.insert(sketch.id).second || request.plan.executions == 1)
      untraced_.push_back({sketch.kind, replay_of(request, choices)});
  };
  for (const Outcome& outcome : response.outcomes) {
    if (!kind_of(outcome) && outcome.ending != Ending::LimitReached) continue;
    const Finding sketch = sketch_failure(outcome, explorer_.sites());
    if (is_hang(sketch.kind)) {
      put_aside(sketch, outcome.choices);
    } else if (sketches_.insert(id_of(sketch.fault)).second) {
      faults_.push_back(fault_matching_.failure(Version::Old, outcome, explorer_.sites()));
    }
  }
  for (const Race& race : response.races) {
    put_aside(sketch_race(race, explorer_.sites()), race.choices);
    if (request.plan.executions == 1) break;  // That trace has them all.
  }
}

void OldBuild::trace(const Untraced& untraced, const BuildFault& wanted) {
  const ExecutionPtr execution = explorer_.trace(untraced.replay);
  for (const Race& race : execution->races)
    faults_.push_back(fault_matching_.race(Version::Old, race, *execution->sites));
  const Ending ending = execution->outcome.ending;
  if (!is_hang(untraced.kind) || ending == Ending::Completed) return;
  BuildFault hang = fault_matching_.hang(Version::Old, untraced.kind, execution->trace, *execution->sites);
  // A loop that the change has made endless may have been merely long.
  if (ending == Ending::Deadlock || (accounts_for(hang, wanted) && stays_stuck(explorer_, untraced.replay)))
    faults_.push_back(std::move(hang));
}

bool OldBuild::knows(const BuildFault& fault) {
  const auto is_known = [&] {
    return std::ranges::any_of(faults_, [&](const BuildFault& known) { return accounts_for(known, fault); });
  };
  // The latest are the most like it.
  for (size_t index = untraced_.size(); index-- > 0 && !is_known();) {
    if (untraced_[index].kind != fault.fault.kind) continue;
    trace(untraced_[index], fault);
    untraced_.erase(untraced_.begin() + static_cast<ptrdiff_t>(index));
  }
  return is_known();
}

BuildFault OldBuild::fault_in_new(const Finding& finding) const {
  if (!finding.execution) return {finding.fault};
  const Execution& execution = *finding.execution;
  if (is_hang(finding.kind))
    return fault_matching_.hang(Version::New, finding.kind, execution.trace, *execution.sites);
  if (finding.kind != FindingKind::DataRace)
    return fault_matching_.failure(Version::New, execution.outcome, *execution.sites);
  for (const Race& race : execution.races) {
    if (race_fault(race, *execution.sites) == finding.fault)
      return fault_matching_.race(Version::New, race, *execution.sites);
  }
  return {finding.fault};
}

Presence OldBuild::has(const Finding& finding, uint64_t executions) {
  const BuildFault fault = fault_in_new(finding);
  const ExecutionPtr& execution = finding.execution;
  Request replay = translated(execution ? execution->request : Request{finding.schedule.plan, {}, {}});
  if (execution) {
    const uint64_t events = execution->trace.events.size() + execution->trace.dropped;
    replay.plan.event_limit = std::min(replay.plan.event_limit, kLeastEventLimit + (kEventsFactor * events));
  }
  Presence presence = Presence::NotTried;
  const auto is_shown_by = [&](const Request& request) {
    learn(request, explorer_.run(request));
    return knows(fault);
  };
  follow_up(budget_, Stage::Confirming, [&] {
    presence = is_shown_by(replay) ? Presence::Shown : Presence::NotShown;
    if (presence == Presence::Shown) return;
    if (!execution || !is_shown_by(guided_by(*execution, replay, kStrayingExecutions)))
      search(fault, replay.plan, executions);
    if (knows(fault)) presence = Presence::Shown;
  });
  return presence;
}

void OldBuild::search(const BuildFault& fault, const Plan& like, uint64_t executions) {
  add_points(points_, like.points);
  while (searched_ < executions && seconds_to_search_ > 0 && !interrupted() && !knows(fault)) {
    const double start = budget_.stats().search_seconds;
    std::vector<Request> requests(explorer_.jobs());
    for (Request& request : requests) {
      request.plan = explorer_.plan(++plans_);
      request.plan.strategy = StrategyKind::Auto;
      request.plan.points = points_;
      request.plan.idle_limit = like.idle_limit;
      request.plan.event_limit = like.event_limit;
      request.plan.executions = kExecutionsOfARequest;
      request.plan.milliseconds = budget_.timed() ? kMillisecondsOfARequest : 0;
    }
    const auto run = [&](size_t index, Worker& worker) { return worker.run(requests[index]); };
    const auto responses = explorer_.map(requests.size(), run, Overtime::Allowed);
    for (size_t index = 0; index < requests.size(); ++index) {
      const std::optional<Response>& response = responses[index];
      if (!response) throw Stopped();
      searched_ += response->executions;
      learn(requests[index], *response);
    }
    seconds_to_search_ -= budget_.stats().search_seconds - start;
  }
}

}  // namespace heddle
