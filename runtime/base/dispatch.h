// Syscall user dispatch: the kernel turns each system call from outside the runtime into SIGSYS.
#pragma once

namespace heddle::rt {

// For the calling kernel thread. A fork does not inherit it.
void trap_system_calls();
void allow_system_calls(bool allowed);

}  // namespace heddle::rt
