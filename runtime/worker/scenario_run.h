// Runs a Scenario against the harness's table of thunks: freely, or in one serial order.
#pragma once

#include <span>
#include <vector>

#include "heddle/abi/harness.h"
#include "world/execution.h"

namespace heddle::rt {

class ScenarioRun {
 public:
  // As CallResult, with its text in the execution's memory.
  struct Call {
    CallStatus status = CallStatus::NotMade;
    bool was_stuck = false;
    ThreadId thread = 0;
    uint32_t begin = 0;
    uint32_t end = 0;
    std::string_view text;
  };

  explicit ScenarioRun(const Request& request);

  // Before each execution. Without an order the threads run freely.
  void prepare(const SerialOrder* order);
  [[noreturn]] void run_on(std::span<const HeddleThunk> thunks);

  // A call begins as late, and ends as early, as the execution allows: at its first and last scheduling
  // points. That leaves the fewest serial orders to explain it.
  void begin_call();
  void stamp_begin(Thread& thread);
  void end_call();
  Call& current_call() { return calls_[self().call]; }

  // See world/upcalls.h.
  bool pass_over_stuck_calls();
  bool has_stalled() const;

  std::span<const Call> finish();
  uint64_t fingerprint() const { return fingerprint_; }

 private:
  struct Lane {
    uint32_t next = 0;
    uint32_t end = 0;
    ThreadId thread = 0;
    bool has_turn = false;
  };

  void make_call(uint32_t index);
  void run_threads();
  void run_lane(Lane& lane);
  bool give_next_turn();
  void note_boundary();

  const Request& request_;
  std::vector<const ScenarioCall*> script_;
  std::span<const HeddleThunk> thunks_;

  const SerialOrder* order_ = nullptr;
  std::vector<Call> calls_;
  std::vector<Lane> lanes_;
  uint32_t position_ = 0;
  uint32_t lanes_running_ = 0;
  uint32_t turns_given_ = 0;  // And not yet used up.
  uint32_t ticks_ = 0;
  uint32_t boundary_step_ = 0;
  uint32_t boundary_pauses_ = 0;
  uint64_t fingerprint_ = 0;
};

}  // namespace heddle::rt
