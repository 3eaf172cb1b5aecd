// Futexes, on which futures, latches, barriers, semaphores, atomic::wait and libc's own locks are built.
#pragma once

#include "base/arch/x86_64/machine.h"

namespace heddle::rt {

long futex(const SystemArguments& arguments);

}  // namespace heddle::rt
