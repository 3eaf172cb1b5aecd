// Signals. A program may install handlers and raise signals in the calling thread; the signals of crashes
// stay the runtime's, and masks are only remembered.
#pragma once

#include <optional>

#include "base/arch/x86_64/machine.h"

namespace heddle::rt {

// Returns nothing for any other call.
std::optional<long> emulate_signals(long number, const SystemArguments& arguments);

}  // namespace heddle::rt
