#include "report/sharing.h"

#include <set>
#include <unordered_map>

#include "report/events.h"

namespace heddle {
namespace {

struct Sharing {
  uint32_t object = 0;    // Counted from 1.
  uint64_t last_use = 0;  // 1 + an event's index, or 0.
  uint64_t last_change = 0;
  uint64_t joins =
      0;  // How often all threads had been joined when it was last written or used among threads.
};

}  // namespace

std::vector<bool> find_shared_events(const Trace& trace, uint64_t begin) {
  const std::vector<Event>& events = trace.events;
  std::unordered_map<uint64_t, Sharing> by_address;
  std::unordered_map<ThreadId, uint64_t> created;
  std::vector<uint32_t> objects(events.size());
  std::vector<bool> is_shared_object = {false};
  std::set<uint64_t> unjoined;
  uint64_t joins = 0;
  for (uint64_t index = begin; index < events.size(); ++index) {
    const Event& event = events[index];
    if (event.kind == EventKind::Create) {
      created[static_cast<ThreadId>(event.value)] = index + 1;
      unjoined.insert(event.value);
    }
    if (event.kind == EventKind::Join && unjoined.erase(event.value) > 0 && unjoined.empty()) ++joins;
    if (!has_object(event.kind)) continue;
    Sharing& sharing = by_address[event.address];
    // Once its threads are gone, memory that is written again holds something else.
    if (sharing.object == 0 || (event.kind == EventKind::Write && sharing.joins != joins)) {
      sharing = {.object = static_cast<uint32_t>(is_shared_object.size())};
      is_shared_object.push_back(false);
    }
    const bool changes = !is_access(event.kind) || is_write(event.kind);
    const uint64_t conflict = changes ? sharing.last_use : sharing.last_change;
    if (conflict > created[event.thread] && events[conflict - 1].thread != event.thread)
      is_shared_object[sharing.object] = true;
    objects[index] = sharing.object;
    if (!unjoined.empty() || event.kind == EventKind::Write) sharing.joins = joins;
    sharing.last_use = index + 1;
    if (changes) sharing.last_change = index + 1;
  }
  for (const ThreadReport& thread : trace.threads) {
    const auto awaited = by_address.find(thread.waits_for);
    if (thread.state == ThreadState::Blocked && awaited != by_address.end())
      is_shared_object[awaited->second.object] = true;
  }
  std::vector<bool> is_shared(events.size());
  for (uint64_t index = begin; index < events.size(); ++index)
    is_shared[index] = is_shared_object[objects[index]];
  return is_shared;
}

}  // namespace heddle
