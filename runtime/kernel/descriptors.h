// Files, pipes and sockets of the real kernel. A call that would block waits in the scheduler instead, so
// that other threads run.
#pragma once

#include <optional>

#include "base/arch/x86_64/machine.h"
#include "schedule/clock.h"

namespace heddle::rt {

// Standard input, output and error, and /dev/urandom. Each of these returns nothing for any other call.
std::optional<long> emulate_streams(long number, const SystemArguments& arguments);
std::optional<long> transfer_data(long number, const SystemArguments& arguments);

// Before a call on a path that other threads may use too.
void schedule_file_call();

// After any other call that has succeeded.
void note_descriptor_change(long number, const SystemArguments& arguments, long result);

// Returns whether `ready` came true before the deadline, and before a signal's handler ran.
bool block_until(bool (*ready)(void*), void* argument, Time deadline);

}  // namespace heddle::rt
