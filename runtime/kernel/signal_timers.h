// Timers that send signals, on the virtual clock: alarm, setitimer and timer_create.
#pragma once

#include <optional>

#include "base/arch/x86_64/machine.h"

namespace heddle::rt {

// Returns nothing for any other call, and in a program that has been started directly.
std::optional<long> emulate_signal_timers(long number, const SystemArguments& arguments);

}  // namespace heddle::rt
