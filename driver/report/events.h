// Questions about events that need no names.
#pragma once

#include <algorithm>
#include <cstdint>

#include "heddle/abi/trace.h"

namespace heddle {

inline bool is_access(EventKind kind) { return kind <= EventKind::AtomicUpdate; }

inline bool is_atomic(EventKind kind) { return is_access(kind) && kind >= EventKind::AtomicLoad; }

inline bool is_write(EventKind kind) {
  return kind == EventKind::Write || kind == EventKind::AtomicStore || kind == EventKind::AtomicUpdate;
}

inline bool is_call(EventKind kind) { return kind == EventKind::CallBegin || kind == EventKind::CallEnd; }
inline bool is_lock(EventKind kind) { return kind == EventKind::Lock || kind == EventKind::LockShared; }
inline bool is_unlock(EventKind kind) { return kind == EventKind::Unlock || kind == EventKind::UnlockShared; }

// Its address is a lock, a condition variable, a semaphore or the like.
inline bool is_synchronisation(EventKind kind) {
  return (kind >= EventKind::Lock && kind <= EventKind::Release) || kind == EventKind::TimeOut;
}

inline bool has_object(EventKind kind) { return kind <= EventKind::Release && kind != EventKind::Fence; }

// The index of the first event of this step or a later one.
inline uint64_t first_event_of(uint32_t step, const Trace& trace) {
  return static_cast<uint64_t>(std::ranges::lower_bound(trace.events, step, {}, &Event::step) -
                               trace.events.begin());
}

// The event must be an element of the trace.
inline uint64_t index_in(const Trace& trace, const Event& event) {
  return static_cast<uint64_t>(&event - trace.events.data());
}

}  // namespace heddle
