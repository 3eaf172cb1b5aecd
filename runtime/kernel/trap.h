// Traps every system call that the program or any library makes, with the kernel's syscall user dispatch.
// Interposing symbols would miss the calls inside libc (fopen, stdio locks) and those in inline assembly.
#pragma once

#include "base/arch/x86_64/machine.h"
#include "base/dispatch.h"

namespace heddle::rt {

// Once, as the process starts.
void catch_system_calls();

// Who has made a call. A trap does not tell.
enum class Origin : uint8_t { Trap, Library, InstrumentedCode };

// Emulates the call, schedules round it, or refuses it. Returns -errno on failure. `caller` is null unless
// the call was trapped.
long system_call(long number, const SystemArguments& arguments, Origin origin, Interrupted* caller = nullptr);

const char* system_call_name(long number);

// The call that is in the kernel right now, or null.
const char* blocking_system_call();

[[noreturn]] void refuse(const char* what);

}  // namespace heddle::rt
