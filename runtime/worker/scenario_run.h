// Runs a Scenario against the harness's table of thunks: freely, or in one serial order.
//
// An execution may go on from a snapshot that another request has made in the same prefix. So its state lies
// in the World, and no frame keeps a pointer into the request while the prefix runs.
#pragma once

#include <span>
#include <vector>

#include "heddle/abi/harness.h"
#include "worker/suffix_cache.h"
#include "world/execution.h"

namespace heddle::rt {

// What the executions of one request share.
class ScenarioRun {
 public:
  explicit ScenarioRun(const Request& request);

  const Request& request;
  std::vector<const ScenarioCall*> calls;
  std::vector<bool> is_awaited;        // By call. Empty if none is.
  uint32_t setup_calls;                // The set-up ends after so many, if no choice comes first.
  const SerialOrder* order = nullptr;  // Of the next execution. Without one the threads run freely.
  SuffixCache suffixes;
};

[[noreturn]] void run_scenario(std::span<const HeddleThunk> thunks);

HeddleThunk thunk_at(size_t index);

// A call begins as late, and ends as early, as the execution allows: at its first and last scheduling points.
// That leaves the fewest serial orders to explain it.
void begin_call();
void end_call();
CallState& current_call();

// How many calls of the prefix have been started, and whether the last of them is still running.
struct PrefixProgress {
  uint32_t calls = 0;
  bool is_in_call = false;
};
PrefixProgress prefix_progress();

// After the execution.
std::span<const CallState> finish_calls();
// Whether each call has ended before the next began, and the threads have done nothing else.
bool has_run_serially();
uint64_t prefix_fingerprint();

}  // namespace heddle::rt
