#include "classes/lift/past_steps.h"

#include <algorithm>
#include <map>
#include <utility>

#include "support/error.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr uint64_t kMostTracedEvents = 8'000'000;

}  // namespace

Response trace_steps(Worker& worker, Request replay) {
  replay.plan.trace = replay.plan.record_calls = true;
  replay.plan.trace_limit = kMostTracedEvents;
  Response response = worker.run(replay);
  if (response.outcomes.empty()) throw Error("the program made no execution");
  if (response.trace.dropped > 0) {
    throw Error(concat("the execution has more than ", with_commas(kMostTracedEvents),
                       " synchronising operations and allocations; let the test make fewer iterations"));
  }
  return response;
}

std::vector<TracedStep> steps_of(const Response& traced) {
  const std::vector<Event>& events = traced.trace.events;
  std::vector<TracedStep> steps;
  uint32_t last = 0;
  for (size_t index = 0; index < events.size(); ++index) {
    if (std::exchange(last, events[index].step) != events[index].step) steps.push_back({index, 0});
  }
  for (const Choice& choice : traced.outcomes.front().choices) {
    if (choice.kind == ChoiceKind::Thread || choice.kind == ChoiceKind::Waiter) continue;
    const auto after = std::ranges::upper_bound(
        steps, choice.step, {}, [&](const TracedStep& step) { return events[step.event].step; });
    // Reuse holds for the whole execution, whichever steps are removed.
    const bool lasts = choice.kind == ChoiceKind::Reuse;
    for (auto step = lasts || after == steps.begin() ? steps.begin() : after - 1;
         step != (lasts ? steps.end() : after); ++step) {
      step->disturbances |= disturbance(choice.kind);
    }
  }
  return steps;
}

uint32_t place_at(const SiteTable& sites, SiteId site) {
  return static_cast<uint32_t>(sites.site(site).identity);
}

std::vector<PastStep> past_steps_of_calls(const Response& traced, const SiteTable& sites) {
  const std::vector<TracedStep> steps = steps_of(traced);
  const std::vector<Event>& events = traced.trace.events;
  std::vector<PastStep> past_steps;
  std::map<ThreadId, uint32_t> running;
  auto step = steps.begin();
  for (size_t index = 0; index < events.size(); ++index) {
    const Event& event = events[index];
    if (step != steps.end() && step->event == index) {
      const auto call = running.find(event.thread);
      if (call != running.end())
        past_steps.push_back({place_at(sites, event.site), call->second, step->disturbances});
      ++step;
    }
    if (event.kind == EventKind::CallBegin && event.thread != 0) running[event.thread] = event.value;
    if (event.kind == EventKind::CallEnd) running.erase(event.thread);
  }
  const auto failing = running.extract(traced.outcomes.front().thread);
  if (failing) past_steps.push_back({kUnreachedPlace, failing.mapped(), 0});
  for (const auto& [thread, call] : running) past_steps.push_back({kUnreachedPlace, call, 0});
  return past_steps;
}

std::vector<PastStep> past_steps_of_threads(const Response& traced, const SiteTable& sites) {
  std::vector<PastStep> past_steps;
  for (const TracedStep& step : steps_of(traced)) {
    const Event& event = traced.trace.events[step.event];
    past_steps.push_back({place_at(sites, event.site), event.thread, step.disturbances});
  }
  past_steps.push_back({kUnreachedPlace, traced.outcomes.front().thread, 0});
  for (uint32_t thread = 0; thread < traced.trace.threads.size(); ++thread) {
    past_steps.push_back({kUnreachedPlace, thread, 0});
  }
  return past_steps;
}

}  // namespace heddle
