// What the analyses ask of single events.
#pragma once

#include <cstdint>
#include <span>

#include "heddle/abi/trace.h"

namespace heddle {

using EventIndex = uint32_t;  // Into Trace::events.
inline constexpr EventIndex kNoEvent = UINT32_MAX;

using Events = std::span<const Event>;

// Those before the gap, if the trace has one.
inline Events unbroken_events(const Trace& trace) {
  return Events(trace.events).first(trace.dropped > 0 ? trace.gap_at : trace.events.size());
}

inline bool is_plain_access(EventKind kind) { return kind == EventKind::Read || kind == EventKind::Write; }
inline bool is_memory_access(EventKind kind) { return kind <= EventKind::AtomicUpdate; }
inline bool takes_lock(EventKind kind) { return kind == EventKind::Lock || kind == EventKind::LockShared; }
inline bool drops_lock(EventKind kind) {
  return kind == EventKind::Unlock || kind == EventKind::UnlockShared;
}

inline bool reads_memory(EventKind kind) {
  return kind == EventKind::Read || kind == EventKind::AtomicLoad || kind == EventKind::AtomicUpdate;
}

// The order of a wait and a notification matters as that of a read and a write does, so they count as such.
inline bool can_conflict(EventKind kind) {
  return is_memory_access(kind) || kind == EventKind::Wait || kind == EventKind::Notify;
}

inline bool modifies(EventKind kind) {
  return kind == EventKind::Write || kind == EventKind::AtomicStore || kind == EventKind::AtomicUpdate ||
         kind == EventKind::Notify;
}

inline uint64_t value_read(const Event& event) {
  return event.kind == EventKind::AtomicUpdate ? event.previous : event.value;
}

// A hash of two words that is the same in every run. Its top bit is clear, so it can be a key of a DenseMap.
inline uint64_t combine(uint64_t hash, uint64_t word) {
  hash = (hash * 0x9e3779b97f4a7c15 + word + 1) * 0xbf58476d1ce4e5b9;
  return (hash ^ (hash >> 29)) & INT64_MAX;
}

}  // namespace heddle
