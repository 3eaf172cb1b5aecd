// Decides whether an execution that was cut off at its limit of events would ever have ended.
#pragma once

#include <cstdint>
#include <optional>

#include "explore/explorer.h"
#include "report/finding.h"

namespace heddle {

// An execution is endless only if others need this many times fewer events.
inline constexpr uint64_t kEndlessFactor = 100;

// The start of `replay`, if by then its threads only poll and count their rounds. `usual_events` are those of
// an execution that ends.
ExecutionPtr trace_counted_spin(Explorer& explorer, Request replay, uint64_t usual_events);
// Whether that is how the traced execution ends.
bool ends_in_counted_spin(const Execution& execution);

// How many events make a livelock of it: millions for a counted spin, and otherwise as many as there can be.
uint64_t events_to_be_endless(const Execution& execution);
Response run_to_limit(Explorer& explorer, Request replay, uint64_t events);
bool passed_event_limit(const Response& response);

// For an execution that has passed events_to_be_endless.
Finding describe_endless(const ExecutionPtr& execution);

}  // namespace heddle
