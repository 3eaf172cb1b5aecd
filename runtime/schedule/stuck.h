// What happens when no thread can get on: time passes, or else it is a deadlock or a livelock.
#pragma once

#include "world/execution.h"

namespace heddle::rt {

// No thread is enabled, or all that are spin. Returns only if some thread is enabled.
void pass_idle_step();
// Ends an execution that has run for too long.
void check_limits();
// For Plan::obstruction_free: whether this thread has to finish its call with every other one held still.
bool keeps_running_alone(Thread& thread);

// Who holds the lock that this thread is blocked on, or is being joined by it.
ThreadId awaited_by(const Thread& thread);

// See Outcome::waiters.
uint64_t hash_of_waiters();

ThreadReport describe_thread(Thread& thread);

}  // namespace heddle::rt
