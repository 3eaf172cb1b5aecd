// Calls that block wait in the scheduler, until a condition on the kernel's state holds.
#pragma once

#include "kernel/ready_waits.h"
#include "kernel/simulated/open_file.h"

namespace heddle::rt::simulated {

// After each call, and before one blocks.
inline void wake_ready_threads() {
  if (std::exchange(state().has_changed, false)) wake_those_ready();
}

// See wait_until_ready. Other threads make calls meanwhile.
long await(const Object& object, std::string_view name, ReadyWait wait, auto ready_at) {
  const long call = state().call;
  wake_ready_threads();
  wait.key = object.key;
  wait.name = name;
  const long result = wait_until_ready(wait, ready_at);
  state().call = call;
  return result;
}

// For a call that cannot go on until `is_ready`. Returns 0 once that holds, or else the call's error.
long await_transfer(OpenFile& file, bool may_block, Time deadline, auto is_ready) {
  for (;;) {
    file.look();
    if (is_ready()) return 0;
    if (!may_block) return -EAGAIN;
    const long result = await(*file.object, file.name, {.deadline = deadline, .restarts = deadline == kNever},
                              [&] { return is_ready() ? kReady : file.next_event(); });
    if (result == -EINTR) return result;
    may_block = result == 0;
  }
}

}  // namespace heddle::rt::simulated
