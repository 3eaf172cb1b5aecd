// Child processes. They run beside the search, and are not part of it.
#pragma once

#include <optional>

#include "base/arch/x86_64/machine.h"

namespace heddle::rt {

// Returns nothing for any other call.
std::optional<long> manage_processes(long number, const SystemArguments& arguments, Interrupted* caller);

}  // namespace heddle::rt
