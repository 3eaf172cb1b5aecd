// timerfd on the virtual clock, for event loops such as Asio's. Each is an eventfd that the runtime writes
// to.
#pragma once

#include <optional>

#include "base/arch/x86_64/machine.h"
#include "schedule/clock.h"

namespace heddle::rt {

// Returns nothing for any other call.
std::optional<long> manage_timer_descriptors(long number, const SystemArguments& arguments);
void forget_timer_descriptor(long descriptor);

// Makes those whose time has come readable. Returns the next deadline.
Time fire_timer_descriptors();

}  // namespace heddle::rt
