// The event at which a finding's fault happens, where that is not the end of its execution.
#pragma once

#include <cstdint>
#include <optional>

#include "report/finding.h"
#include "report/place.h"

namespace heddle {

// A test framework notes a failed expectation and goes on.
struct ExpectationEvents {
  uint64_t message_start = 0;  // From here on, its thread only puts the message together.
  uint64_t failure = 0;
};

inline bool is_expectation(const Finding& finding) { return finding.stack_label == kExpectationLabel; }

// Each of these takes a finding that has an execution, and gives indices into its events.

// None if the finding is no failed expectation, or its line made no event.
std::optional<ExpectationEvents> expectation_events(const Finding& finding, const Places& places);

// None for a crash, a failed assertion or a hang, which end the execution where they happen.
std::optional<uint64_t> fault_event(const Finding& finding, const Places& places);

}  // namespace heddle
