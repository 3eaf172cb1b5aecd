// The machine that every program believes it runs on, so that a schedule replays on any other.
#pragma once

#include <cstddef>
#include <ctime>

#include "world/thread.h"

namespace heddle::rt {

inline constexpr int kProcessors = 4;

// For gettid. The main thread's is the process id, as programs expect.
long thread_number(const Thread& thread);

// A thread may be on any processor at any time. It is on one of its own, or by choice on the first.
int current_processor();
// As getcpu.
int locate_thread(unsigned* processor, unsigned* node);

timespec clock_time(clockid_t clock);
// Returns 0 or -errno.
int sleep_on_clock(clockid_t clock, int flags, const timespec* time, timespec* remaining);

// The same bytes in every execution.
void fill_randomly(void* buffer, size_t size);

}  // namespace heddle::rt
