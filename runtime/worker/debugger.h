// One execution under a debugger: where its session comes from, and where it pauses.
#pragma once

#include "heddle/abi/debugger.h"
#include "world/execution.h"

namespace heddle::rt {

// Null unless one of the next two has been called.
inline constinit DebugSession* debug_session = nullptr;

void load_session(const char* path);
// Asks the heddle command of this installation.
void load_session_of_schedule(const char* path, char** environment);

// Gives main the session's arguments, if there is one.
void apply_session_arguments(int& count, char**& words);

void show_failure_to_debugger(const Conclusion& how);
}  // namespace heddle::rt
