// What the program has asked to be done about each signal.
#pragma once

#include "base/arch/x86_64/machine.h"

namespace heddle::rt {

KernelSignalAction action_for(int signal);
// As sigaction.
long set_action(int signal, const KernelSignalAction* action, KernelSignalAction* previous);

}  // namespace heddle::rt
