// Under the scheduler's control a program always has the same process id, so that what it derives from that
// id replays. Where the id reaches the kernel again, it is exchanged for the real one.
#pragma once

#include <optional>

#include "base/arch/x86_64/machine.h"

namespace heddle::rt {

inline constexpr std::string_view kProcessIdText = "4198717";

void hide_process_id();
// Before a fork, and in the child, which has a real id of its own.
void note_parent_id();
void reveal_process_id();

// What getpid returns.
long process_id();

std::optional<long> emulate_process_id(long number, const SystemArguments& arguments);

// In file names too: programs put the id there to keep processes apart, and so to keep workers apart.
SystemArguments with_real_process_id(long number, SystemArguments arguments);

}  // namespace heddle::rt
