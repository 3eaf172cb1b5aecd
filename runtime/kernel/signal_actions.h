// What the program has asked to be done about each signal.
#pragma once

#include "base/arch/x86_64/machine.h"

namespace heddle::rt {

// Crashes, the trap and the stall timer. A handler for one of them is accepted and has no effect.
bool is_runtime_signal(int signal);

KernelSignalAction action_for(int signal);
// As sigaction.
long set_action(int signal, const KernelSignalAction* action, KernelSignalAction* previous);

}  // namespace heddle::rt
