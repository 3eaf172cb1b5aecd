// A worker's search loop. It has a stack of its own, from which it starts every execution and to which each
// returns.
#pragma once

#include "heddle/abi/protocol.h"

namespace heddle::rt {

// Takes the snapshot, and then returns once for each execution of `first` and of every later request.
void start_controller(int socket, Request* first);
[[noreturn]] void return_to_controller();

// Whether this request's executions are forked.
bool controller_forks();

}  // namespace heddle::rt
