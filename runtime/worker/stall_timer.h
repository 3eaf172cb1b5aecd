// Ends an execution that goes on without a single event: an empty loop, or a library that spins or blocks.
#pragma once

#include <cstdint>

namespace heddle::rt {

// A fork does not inherit the timer.
void start_stall_timer();
void set_stall_limit(uint32_t seconds);
// Whether the program, and not the runtime's search loop, is running.
void set_watching(bool watching);
bool is_program_running();

}  // namespace heddle::rt
