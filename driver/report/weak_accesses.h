// The atomic operations of an execution that did not take the newest store.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "heddle/abi/trace.h"

namespace heddle {

// A WeakAccess, as indices of events. A store is missing if it is the initial value or was not traced.
struct WeakEvents {
  uint64_t access;
  std::optional<uint64_t> older;
  std::optional<uint64_t> newer;
};

std::vector<WeakEvents> find_weak_events(const Trace& trace);

// An event may be several of these, and then the last counts.
enum class WeakRole : uint8_t { Seen, Missed, Overtaken, StaleLoad, EarlyStore };

std::map<uint64_t, WeakRole> find_weak_roles(const Trace& trace);

}  // namespace heddle
