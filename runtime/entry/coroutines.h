// Fibers of the program's own, which switch stacks through <ucontext.h> or Boost.Context. Each gets a shadow
// stack, so that it can stop at any depth and go on in any thread.
#pragma once

namespace heddle::rt {

void start_fibers();

// Just before a switch. Nothing says whether the other fiber is new, so it is offered a shadow stack.
void leave_fiber();
// In a fiber that has been switched back to, and has a shadow stack already. The caller then returns to that.
void resume_fiber();

}  // namespace heddle::rt
