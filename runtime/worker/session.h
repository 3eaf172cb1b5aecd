// How this process was started, which decides what the snapshot and the end of an execution mean:
// directly (one execution, default choices), for one request (a debugger), or as a worker (a search).
#pragma once

#include <cstdint>

namespace heddle::rt {

// Reads Heddle's variables and takes them out of the environment, so that child processes run directly.
void start_session(char** environment);
// The executable's constructors have run, and its sites are known.
void before_main();

bool is_direct();
// A driver is listening, and the program's output is captured.
bool is_worker();
// The execution has this process to itself.
bool is_isolated();

// Returns, or starts the execution over, once there are this many.
void provide_hosts(uint32_t count);

// In a fork of a program that was started directly. Takes a new snapshot, and returns once for each
// execution.
void become_forked_worker(int socket);

// In a child that the program has forked: from here on it runs as if it had been started directly.
void leave_search();

}  // namespace heddle::rt
