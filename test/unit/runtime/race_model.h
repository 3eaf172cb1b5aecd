// Data races straight from their definition: every pair of accesses, and happens-before as sets of events.
// It knows mutexes, thread starts, and atomic updates that are relaxed or sequentially consistent.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "heddle/abi/hooks.h"
#include "heddle/abi/protocol.h"

namespace heddle {

using SitePair = std::pair<SiteId, SiteId>;

inline SitePair sites_of(const Race& race) { return std::minmax(race.earlier.site, race.later.site); }

inline bool has_race(const Response& response, const Race& race) {
  return std::ranges::any_of(response.races,
                             [&](const Race& seen) { return sites_of(seen) == sites_of(race); });
}

inline bool events_conflict(const Event& one, const Event& other) {
  const auto accesses = [](const Event& event) { return event.kind <= EventKind::AtomicUpdate; };
  const auto is_plain = [](const Event& event) { return event.kind <= EventKind::Write; };
  return accesses(one) && accesses(other) && (is_plain(one) || is_plain(other)) &&
         (one.kind != EventKind::Read || other.kind != EventKind::Read) &&
         one.address < other.address + other.size && other.address < one.address + one.size;
}

inline std::set<SitePair> races_by_definition(const Trace& trace) {
  using Past = std::set<size_t>;
  const auto add = [](Past& to, const Past& from) { to.insert(from.begin(), from.end()); };
  std::map<uint64_t, Past> of_thread;
  std::map<uint64_t, Past> of_object;
  std::set<SitePair> races;
  for (size_t index = 0; index < trace.events.size(); ++index) {
    const Event& event = trace.events[index];
    Past& past = of_thread[event.thread];
    const bool orders = event.kind == EventKind::AtomicUpdate &&
                        static_cast<MemoryOrder>(event.order) == MemoryOrder::Sequential;
    if (orders || event.kind == EventKind::Lock) add(past, of_object[event.address]);
    if (event.kind == EventKind::Join) add(past, of_thread[event.value]);
    for (size_t earlier = 0; earlier < index; ++earlier) {
      if (!past.contains(earlier) && events_conflict(trace.events[earlier], event))
        races.insert(std::minmax(trace.events[earlier].site, event.site));
    }
    past.insert(index);
    if (orders || event.kind == EventKind::Unlock) add(of_object[event.address], past);
    if (event.kind == EventKind::Create) of_thread[event.value] = past;
  }
  return races;
}

}  // namespace heddle
