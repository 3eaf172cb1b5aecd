// How this process was started, which decides what the snapshot and the end of an execution mean:
// directly (one execution, default choices), for one request (a debugger), or as a worker (a search).
#pragma once

#include "world/upcalls.h"

namespace heddle::rt {

// Reads Heddle's variables and takes them out of the environment, so that child processes run directly.
void start_session(char** environment);
// The executable's constructors have run, and its sites are known.
void before_main();

// In a fork of a program that was started directly. Takes a new snapshot, and returns once for each
// execution.
void become_forked_worker(int socket);

}  // namespace heddle::rt
