// The kernel's own confinement, behind that of the system-call trap.
#pragma once

#include "heddle/abi/protocol.h"

namespace heddle::rt {

// From here on the process can change files only below the working directory and the allowed folders. Newer
// kernels also keep it from TCP and from signalling other processes. Does nothing before Linux 5.19, or where
// Landlock is switched off.
void restrict_with_landlock(const Confinement& confinement);

}  // namespace heddle::rt
