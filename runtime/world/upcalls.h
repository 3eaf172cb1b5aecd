// All that the lower layers ask of those above them. But for the last three, worker/ defines these.
#pragma once

#include <cstdint>

#include "world/thread.h"

namespace heddle::rt {

struct Conclusion;

[[noreturn]] void conclude(const Conclusion& how);

// The first call takes the root snapshot and, in a worker, returns for each execution that starts there;
// later calls do nothing. Must come before a second thread and before any change to the kernel's state.
void reach_snapshot();
bool snapshot_is_reached();
// For an inner snapshot. Returns once for each execution that goes on from here, with its own Settings.
void suspend();
// Before each choice of a thread, for Settings::resumptions.
void offer_deep_snapshot();
// Before a change that restoring memory cannot undo. `cause` names it.
void require_isolation(const char* cause);
// Likewise, before a call that the simulated kernel cannot make.
void require_real_kernel(const char* cause);
// Returns, or starts the execution over, once there are this many.
void provide_hosts(uint32_t count);

// The program was started without a driver or a debugger.
bool is_direct();
// A driver is listening, and the program's output is captured.
bool is_worker();
// The execution has this process to itself.
bool is_isolated();
// In a child that the program has forked: from here on it runs as if it had been started directly.
void leave_search();

// For each recorded event, before it takes effect.
void show_to_debugger(const Event& event);

// For Settings::scenario. A thread whose call is starting has been chosen to run.
void stamp_call_begin(Thread& thread);
// The threads are busy, but for a long time no call has begun or ended.
bool scenario_has_stalled();
// Nothing moves. Returns whether a serial order has another call to start.
bool pass_over_stuck_calls();

// No thread can run. Waits, really, for up to this many nanoseconds if something outside may end a blocked
// call. Returns whether a thread has been woken.
bool await_outside(int64_t longest);
// For ProcessState::signal_timers: when the next signal is due, and sending those that are.
int64_t next_timer_signal(bool is_idle);
void send_timer_signals();

}  // namespace heddle::rt
