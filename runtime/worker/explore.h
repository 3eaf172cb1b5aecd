// heddle::explore in a program that was started directly: the process is its own driver, and a fork of it the
// worker.
#pragma once

#include <cstdint>

namespace heddle::rt {

// `body` returns 0 if it fails. Returns whether every schedule that was tried passes.
bool explore(int (*body)(void*), void* context, uint64_t executions, uint64_t seed);

}  // namespace heddle::rt
