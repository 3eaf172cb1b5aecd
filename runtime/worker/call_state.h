#pragma once

#include <string_view>

#include "heddle/abi/protocol.h"

namespace heddle::rt {

// As CallResult, with its text in memory that lasts for the execution.
struct CallState {
  CallStatus status = CallStatus::NotMade;
  bool was_stuck = false;
  ThreadId thread = 0;
  uint32_t begin = 0;
  uint32_t end = 0;
  std::string_view text;
  bool is_announced = false;  // Calls that wait for it may start.
  uint32_t left_at_step = 0;  // When its thread last started on what comes before or after it.
};

}  // namespace heddle::rt
