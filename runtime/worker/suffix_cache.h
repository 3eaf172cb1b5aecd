// Most schedules of a test leave the object in one of a few states. Once the main thread is alone, the same
// state gives the same observations, so the suffix runs once for each.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/index_map.h"
#include "worker/call_state.h"

namespace heddle::rt {

class SuffixCache {
 public:
  // Before the suffix, whose calls these are; `ticks` is the latest of any call. Returns whether it has
  // filled them in, and counted their events.
  bool look_up(std::span<CallState> calls, uint32_t ticks);
  // After a suffix that was not found.
  void add(std::span<const CallState> calls);

 private:
  // How far an execution has come.
  struct Counts {
    uint32_t ticks;
    uint32_t steps;
    uint64_t events;
    uint64_t influences;  // Changes with all that depends on more than memory: choices, threads and time.
  };

  struct Entry {
    std::vector<CallResult> calls;  // Ticks count from the start of the suffix, as do these.
    uint32_t steps;
    uint64_t events;
  };

  static Counts counts_now(uint32_t ticks);

  IndexMap states_;
  std::vector<Entry> entries_;
  std::optional<uint64_t> state_;  // Of the suffix that is running, unless it cannot be kept.
  Counts start_{};
  bool is_worthwhile_ = true;
};

}  // namespace heddle::rt
