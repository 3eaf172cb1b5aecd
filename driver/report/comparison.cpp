#include "report/comparison.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "report/events.h"
#include "report/place.h"

namespace heddle {
namespace {

// Until this step, two executions are the same, whatever their traces have left out.
uint32_t first_step_of_other_choice(const std::vector<Choice>& one, const std::vector<Choice>& other) {
  const auto key = [](const Choice& choice) { return std::tuple(choice.step, choice.kind, choice.value); };
  const auto [ours, theirs] = std::ranges::mismatch(one, other, {}, key, key);
  if (ours == one.end() && theirs == other.end()) return 0;
  return std::min(ours == one.end() ? UINT32_MAX : ours->step,
                  theirs == other.end() ? UINT32_MAX : theirs->step);
}

bool is_after_gap(const Trace& trace, uint64_t index) { return trace.dropped > 0 && index == trace.gap_at; }

bool is_same_operation(const Event& one, const Event& other) {
  return one.thread == other.thread && one.kind == other.kind && one.site == other.site;
}

// Pairs the nth run of each operation from `start` on with its nth run in the other execution.
void match_operations(const Execution& failing, const Execution& passing, std::pair<uint64_t, uint64_t> start,
                      Comparison& comparison) {
  // One site in a library serves many lines.
  const auto key = [](const Event& event, const Places& places) {
    return std::tuple(event.thread, event.kind, event.site, places.of(event).frame.line);
  };
  const Places failing_places(failing);
  const Places passing_places(passing);
  std::map<std::tuple<ThreadId, EventKind, SiteId, uint32_t>, std::vector<uint32_t>> unmatched;
  for (uint64_t index = passing.trace.events.size(); index-- > start.second;)
    unmatched[key(passing.trace.events[index], passing_places)].push_back(static_cast<uint32_t>(index));
  for (uint64_t index = start.first; index < failing.trace.events.size(); ++index) {
    std::vector<uint32_t>& runs = unmatched[key(failing.trace.events[index], failing_places)];
    if (runs.empty()) continue;
    comparison.failing.counterparts[index] = runs.back();
    comparison.passing.counterparts[runs.back()] = static_cast<uint32_t>(index);
    runs.pop_back();
  }
}

}  // namespace

Comparison compare_executions(const Execution& failing, const Execution& passing) {
  const Trace& ours = failing.trace;
  const Trace& theirs = passing.trace;
  Comparison comparison;
  comparison.failing.counterparts.assign(ours.events.size(), ComparedEvents::kNoCounterpart);
  comparison.passing.counterparts.assign(theirs.events.size(), ComparedEvents::kNoCounterpart);

  const uint32_t step = first_step_of_other_choice(failing.outcome.choices, passing.outcome.choices);
  uint64_t one = first_event_of(step, ours);
  uint64_t other = first_event_of(step, theirs);
  const auto is_at_gap = [&] { return is_after_gap(ours, one) || is_after_gap(theirs, other); };
  // A choice may take a while to show, as that of an early time-out does.
  while (!is_at_gap() && one < ours.events.size() && other < theirs.events.size() &&
         is_same_operation(ours.events[one], theirs.events[other])) {
    ++one;
    ++other;
  }
  if (is_at_gap()) return comparison;
  if (one < ours.events.size() || other < theirs.events.size()) {
    comparison.failing.first_difference = one;
    comparison.passing.first_difference = other;
  }
  match_operations(failing, passing, {one, other}, comparison);
  while (one > 0 && other > 0 && !is_at_gap()) {
    comparison.failing.counterparts[--one] = static_cast<uint32_t>(--other);
    comparison.passing.counterparts[other] = static_cast<uint32_t>(one);
  }
  return comparison;
}

}  // namespace heddle
