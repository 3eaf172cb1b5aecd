#include "report/early_ends.h"

#include <map>

#include "report/events.h"

namespace heddle {
namespace {

// The choice is made right after the event of the sleep or the wait.
std::set<uint64_t> waits_that_may_end_early(const Execution& execution) {
  std::set<uint64_t> indices;
  for (const Choice& choice : execution.outcome.choices) {
    const uint64_t next =
        choice.kind == ChoiceKind::TimeOut ? first_event_of(choice.step, execution.trace) : 0;
    if (next == 0) continue;
    const Event& start = execution.trace.events[next - 1];
    const auto place = static_cast<uint32_t>(execution.sites->site(start.site).identity);
    if ((start.kind == EventKind::Sleep || start.kind == EventKind::Wait) &&
        (choice.place == 0 || choice.place == place))
      indices.insert(next - 1);
  }
  return indices;
}

}  // namespace

std::set<uint64_t> find_early_ends(const Execution& execution) {
  const std::set<uint64_t> chosen = waits_that_may_end_early(execution);
  if (chosen.empty()) return {};
  const std::vector<Event>& events = execution.trace.events;
  std::set<uint64_t> early;
  std::set<ThreadId> alive = {0};
  std::map<ThreadId, uint64_t> unnotified;  // The threads that wait, each with its object.
  std::map<ThreadId, uint64_t> chosen_wait;
  for (uint64_t index = 0; index < events.size(); ++index) {
    const Event& event = events[index];
    unnotified.erase(event.thread);
    if (const auto wait = chosen_wait.extract(event.thread)) {
      // If no other thread had anything left to do, more time would have changed nothing.
      const bool others_had_work = alive.size() > unnotified.size() + 1 || execution.trace.dropped > 0;
      if (others_had_work && events[wait.mapped()].kind == EventKind::Sleep) early.insert(wait.mapped());
      if (others_had_work && event.kind == EventKind::TimeOut) early.insert(index);
    }
    if (chosen.contains(index)) chosen_wait[event.thread] = index;
    if (event.kind == EventKind::Create) alive.insert(static_cast<ThreadId>(event.value));
    if (event.kind == EventKind::Exit) alive.erase(event.thread);
    if (event.kind == EventKind::Wait) unnotified[event.thread] = event.address;
    if (event.kind == EventKind::Notify)
      std::erase_if(unnotified, [&](const auto& waiter) { return waiter.second == event.address; });
  }
  // The thread may have failed before its next event.
  for (const auto& [thread, index] : chosen_wait) {
    if (thread == execution.outcome.thread && events[index].kind == EventKind::Sleep) early.insert(index);
  }
  return early;
}

}  // namespace heddle
