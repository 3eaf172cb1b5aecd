// Blocking and waking: the one mechanism under condition variables, futexes, semaphores and sleeps.
#pragma once

#include "schedule/clock.h"
#include "world/sync.h"

namespace heddle::rt {

enum class Wakeup : uint8_t { Notified, TimedOut, Spurious, Cancelled };

struct WaitRules {
  EventKind kind = EventKind::Wait;  // Lock and LockShared leave no Wait and Wake in the trace.
  Time deadline = kNever;
  bool may_time_out_early = true;
  bool may_wake_spuriously = false;
  bool cancellable = false;
};

Wakeup wait_on(Sync& sync, const WaitRules& rules);
// Returns how many it woke. Which ones is a choice.
uint32_t wake(Sync& sync, uint32_t most = UINT32_MAX);
uint32_t wake_if(Sync& sync, uint32_t most, bool (*is_meant)(Thread&, uint32_t), uint32_t argument);
// It goes on waiting, in another queue.
void requeue(Thread& thread, Sync& to);
// Ends a cancellable wait.
void interrupt(Thread& thread);

}  // namespace heddle::rt
