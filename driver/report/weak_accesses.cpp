#include "report/weak_accesses.h"

#include "report/events.h"

namespace heddle {
namespace {

std::optional<uint64_t> atomic_event_of(uint32_t step, const Trace& trace) {
  for (uint64_t index = first_event_of(step, trace); step != 0 && index < trace.events.size(); ++index) {
    if (trace.events[index].step != step) break;
    if (is_atomic(trace.events[index].kind)) return index;
  }
  return std::nullopt;
}

}  // namespace

std::vector<WeakEvents> find_weak_events(const Trace& trace) {
  std::vector<WeakEvents> found;
  for (const WeakAccess& weak : trace.weak_accesses) {
    if (const std::optional<uint64_t> access = atomic_event_of(weak.step, trace))
      found.push_back(
          {*access, atomic_event_of(weak.older_step, trace), atomic_event_of(weak.newer_step, trace)});
  }
  return found;
}

std::map<uint64_t, WeakRole> find_weak_roles(const Trace& trace) {
  std::map<uint64_t, WeakRole> roles;
  const auto assign = [&](std::optional<uint64_t> event, WeakRole role) {
    if (event) roles[*event] = std::max(roles[*event], role);
  };
  for (const WeakEvents& weak : find_weak_events(trace)) {
    const EventKind kind = trace.events[weak.access].kind;
    assign(weak.access, is_write(kind) ? WeakRole::EarlyStore : WeakRole::StaleLoad);
    assign(weak.newer, is_write(kind) ? WeakRole::Overtaken : WeakRole::Missed);
    if (kind != EventKind::AtomicStore) assign(weak.older, WeakRole::Seen);
  }
  return roles;
}

}  // namespace heddle
