#include "jobs/regress/old_build.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "analysis/predict.h"
#include "explore/names.h"
#include "report/describe.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr uint64_t kStrayingExecutions = 48;
constexpr uint64_t kExecutionsOfARequest = 250;
constexpr uint64_t kMillisecondsOfARequest = 100;
constexpr double kShareOfTheTime = 0.3;

// An id holds a site's identity, which an edit of its function can change; and whether a stale pointer
// crashes or is caught as a use after free is chance.
std::string loose_name(const Finding& finding) {
  const Frame* frame = user_frame(finding.stack);
  const std::string function = frame == nullptr ? "" : qualified_name(frame->function);
  switch (finding.kind) {
    case FindingKind::Crash:
    case FindingKind::MemoryError: return "bad memory in " + function;
    case FindingKind::Assertion:
    case FindingKind::Exception: {
      std::string message = finding.message;
      std::erase_if(message, [](unsigned char letter) { return std::isdigit(letter) != 0; });
      return concat(message, " in ", function);
    }
    default: return finding.id;
  }
}

}  // namespace

Request OldBuild::translated(Request request) const {
  std::vector<SiteIdentity> points;
  for (const SiteIdentity point : std::exchange(request.plan.points, {}))
    points.push_back(matching_.in_old(point));
  add_points(request.plan.points, points);
  return request;
}

Trace OldBuild::record(const Request& request) {
  const Request old_request = translated(request);
  Response response = explorer_.run(old_request);
  learn(old_request, response);
  return std::move(response.trace);
}

void OldBuild::learn(const Request& request, const Response& response) {
  executions_ += response.executions;
  add_points(points_, response.new_points);
  const auto remember = [&](const Finding& finding) { faults_.insert({finding.id, loose_name(finding)}); };
  for (const Outcome& outcome : response.outcomes) {
    if (!kind_of(outcome)) continue;
    const Finding sketch = sketch_failure(outcome, explorer_.sites());
    remember(sketch);
    // A hang is named by all its threads, which only a trace shows.
    const bool hangs = sketch.kind == FindingKind::Deadlock || sketch.kind == FindingKind::Livelock;
    if (!hangs || (request.plan.executions > 1 && !sketches_.insert(sketch.id).second)) continue;
    const ExecutionPtr execution = explorer_.trace(replay_of(request, outcome.choices));
    if (kind_of(execution->outcome)) remember(describe_failure(execution));
  }
  for (const Race& race : response.races) {
    const bool is_new = sketches_.insert(sketch_race(race, explorer_.sites()).id).second;
    if (!is_new && request.plan.executions > 1) continue;
    const ExecutionPtr execution = explorer_.trace(replay_of(request, race.choices));
    for (const Race& traced : execution->races) {
      sketches_.insert(sketch_race(traced, explorer_.sites()).id);
      remember(describe_race(execution, traced));
    }
    if (request.plan.executions == 1) break;  // That trace had them all.
  }
}

bool OldBuild::knows(const Finding& finding) const {
  return faults_.contains(finding.id) || faults_.contains(loose_name(finding));
}

bool OldBuild::has(const Finding& finding, uint64_t executions) {
  if (knows(finding)) return true;
  const Execution& execution = *finding.execution;
  const Request replay = translated(execution.request);
  learn(replay, explorer_.run(replay));
  if (knows(finding)) return true;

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
  Request guided = guided_request(replay, std::move(waypoints), kStrayingExecutions);
  if (explorer_.budget().timed()) guided.plan.milliseconds = kMillisecondsOfARequest;
  learn(guided, explorer_.run(guided));
  search(finding, executions);
  return knows(finding);
}

void OldBuild::search(const Finding& finding, uint64_t executions) {
  const Budget& budget = explorer_.budget();
  const double whole_time = budget.stats().search_seconds + budget.seconds_left();
  add_points(points_, translated(finding.execution->request).plan.points);
  while (searched_ < executions && !knows(finding) && seconds_searched_ < kShareOfTheTime * whole_time) {
    const double start = budget.stats().search_seconds;
    std::vector<Request> requests(explorer_.jobs());
    for (Request& request : requests) {
      request.plan = explorer_.plan(++plans_);
      request.plan.strategy = StrategyKind::Auto;
      request.plan.points = points_;
      request.plan.executions = kExecutionsOfARequest;
      request.plan.milliseconds = budget.timed() ? kMillisecondsOfARequest : 0;
    }
    const auto run = [&](size_t index, Worker& worker) { return worker.run(requests[index]); };
    const auto responses = explorer_.map(requests.size(), run, Overtime::Allowed);
    for (size_t index = 0; index < requests.size(); ++index) {
      const std::optional<Response>& response = responses[index];
      if (!response) throw Stopped();
      searched_ += response->executions;
      learn(requests[index], *response);
    }
    seconds_searched_ += budget.stats().search_seconds - start;
  }
}

}  // namespace heddle
