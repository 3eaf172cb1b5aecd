#include "analysis/happens_before.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace heddle {

HappensBefore::HappensBefore(Events events) : events_(events) {
  // Beyond this, wake-ups no longer reach the clocks, which then only rule out fewer candidates.
  constexpr size_t kMostClockWords = size_t{1} << 24;
  find_edges();
  clock_of_.reserve(events.size());
  std::vector<uint32_t> current;
  size_t words = 0;
  auto edge = edges_.begin();
  for (EventIndex index = 0; index < events.size(); ++index) {
    const Event& event = events[index];
    if (event.thread >= current.size()) current.resize(event.thread + 1);
    for (; edge != edges_.end() && edge->to == index; ++edge) {
      if (words > kMostClockWords && (event.kind == EventKind::Wake || event.kind == EventKind::Acquire))
        continue;
      const Clock& source = clocks_[clock_of_[edge->from]];
      Clock clock = clocks_[current[event.thread]];
      clock.resize(current.size());
      for (size_t thread = 0; thread < source.size(); ++thread)
        clock[thread] = std::max(clock[thread], source[thread]);
      EventIndex& sender = clock[events[edge->from].thread];
      sender = std::max(sender, edge->from + 1);
      words += clock.size();
      current[event.thread] = static_cast<uint32_t>(clocks_.size());
      clocks_.push_back(std::move(clock));
    }
    clock_of_.push_back(current[event.thread]);
  }
}

void HappensBefore::find_edges() {
  struct Thread {
    EventIndex created = kNoEvent;
    EventIndex last = kNoEvent;
  };
  std::vector<Thread> threads;
  const auto thread = [&](size_t id) -> Thread& {
    if (id >= threads.size()) threads.resize(id + 1);
    return threads[id];
  };
  std::map<std::pair<uint64_t, uint64_t>, EventIndex> notified;  // By object and thread.
  std::unordered_map<uint64_t, EventIndex> released;
  for (EventIndex index = 0; index < events_.size(); ++index) {
    const Event& event = events_[index];
    const auto add = [&](EventIndex from) {
      if (from != kNoEvent && events_[from].thread != event.thread) edges_.push_back({from, index});
    };
    const auto add_from = [&](const auto& map, const auto& key) {
      if (const auto found = map.find(key); found != map.end()) add(found->second);
    };
    if (thread(event.thread).last == kNoEvent) add(thread(event.thread).created);
    thread(event.thread).last = index;
    switch (event.kind) {
      case EventKind::Create: thread(static_cast<ThreadId>(event.value)).created = index; break;
      case EventKind::Join: add(thread(static_cast<ThreadId>(event.value)).last); break;
      case EventKind::Notify:
        if (event.value > 0) notified[{event.address, event.thread}] = index;
        break;
      case EventKind::Wake: add_from(notified, std::pair(event.address, event.value)); break;
      case EventKind::Release: released[event.address] = index; break;
      case EventKind::Acquire: add_from(released, event.address); break;
      default: break;
    }
  }
}

bool HappensBefore::precedes(EventIndex one, EventIndex other) const {
  const ThreadId thread = events_[one].thread;
  if (thread == events_[other].thread) return one < other;
  const Clock& clock = clocks_[clock_of_[other]];
  return thread < clock.size() && one < clock[thread];
}

}  // namespace heddle
