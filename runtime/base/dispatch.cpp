#include "base/dispatch.h"

#include <sys/prctl.h>

#include "base/arch/x86_64/machine.h"
#include "base/modules.h"
#include "base/system.h"

namespace heddle::rt {
namespace {

volatile char dispatch_selector = SYSCALL_DISPATCH_FILTER_BLOCK;

}  // namespace

void trap_system_calls() {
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
