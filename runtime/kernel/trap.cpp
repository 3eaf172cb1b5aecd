#include "kernel/trap.h"

#include "base/system.h"

namespace heddle::rt {
namespace {

// Runs on the thread's own stack, so it can block and let other threads run.
void on_system_call(int /*signal*/, siginfo_t* info, void* context) {
  Interrupted caller(context);
  caller.set_system_result(system_call(info->si_syscall, caller.system_arguments(), Origin::Trap, &caller));
}

}  // namespace

void catch_system_calls() {
  handle_signal(SIGSYS, on_system_call, 0);
  trap_system_calls();
}

}  // namespace heddle::rt
