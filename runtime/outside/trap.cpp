#include "outside/trap.h"

#include <sys/prctl.h>

#include "support/modules.h"
#include "support/system.h"

namespace heddle::rt {
namespace {

volatile char dispatch_selector = SYSCALL_DISPATCH_FILTER_BLOCK;

// Runs on the thread's own stack, so it can block and let other threads run.
void on_system_call(int /*signal*/, siginfo_t* info, void* context) {
  Interrupted caller(context);
  caller.set_system_result(system_call(info->si_syscall, caller.system_arguments(), &caller));
}

}  // namespace

void trap_system_calls() {
  handle_signal(SIGSYS, on_system_call, 0);
  const Range allowed = runtime_code();
  if (kernel(SYS_prctl, PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, allowed.start, allowed.size(),
             &dispatch_selector) != 0) {
    fatal("this kernel lacks syscall user dispatch; Heddle needs Linux 5.11 or later");
  }
}

void allow_system_calls(bool allowed) {
  dispatch_selector = allowed ? SYSCALL_DISPATCH_FILTER_ALLOW : SYSCALL_DISPATCH_FILTER_BLOCK;
}

}  // namespace heddle::rt
