// Waiting, in a system call, for a condition that another thread's call or the clock makes true.
#pragma once

#include <string_view>

#include "schedule/clock.h"

namespace heddle::rt {

using SignalSet = uint64_t;

inline constexpr Time kReady = INT64_MIN;

struct ReadyWait {
  uintptr_t key = 0;      // What the trace and the strategies know it by.
  std::string_view name;  // For reports.
  Time deadline = kNever;
  const SignalSet* mask = nullptr;  // In place of the thread's, for as long as it waits.
  bool restarts = false;            // After a handler that has SA_RESTART.
  Time (*ready_at)(void*) = nullptr;
  void* argument = nullptr;
};

// `ready_at` returns kReady, or else when it is worth asking again although no thread has acted. It must have
// no effect, since other threads ask it too. Returns 0 if it is worth looking again, -ETIMEDOUT, or -EINTR
// after a signal's handler or a cancellation.
long wait_until_ready(const ReadyWait& wait);

template <class Function>
long wait_until_ready(ReadyWait wait, Function ready_at) {
  wait.ready_at = [](void* function) -> Time { return (*static_cast<Function*>(function))(); };
  wait.argument = &ready_at;
  return wait_until_ready(wait);
}

// After a change that a condition may depend on.
void wake_those_ready();
// The thread whose condition is being asked, or else the running one.
Thread& asking_thread();

inline Time after_milliseconds(int milliseconds) {
  return milliseconds < 0 ? kNever : deadline_after(milliseconds * (kSecond / 1000));
}

inline Time after_duration(const timespec* time) { return time == nullptr ? kNever : deadline_after(*time); }

inline timespec time_until(Time deadline) {
  const Time left = std::max<Time>(deadline - now(), 0);
  return {left / kSecond, left % kSecond};
}

}  // namespace heddle::rt
