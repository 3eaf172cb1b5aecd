// Virtual time. It passes a little with every step, and jumps when nothing else can happen.
#pragma once

#include <cstdint>
#include <ctime>

#include "world/execution.h"

namespace heddle::rt {

// Nanoseconds since the program started.
using Time = int64_t;

inline constexpr Time kSecond = 1'000'000'000;
inline constexpr Time kNever = INT64_MAX;
inline constexpr Time kStepTime = 100;

inline Time now() { return process.skipped_time + run.steps * kStepTime; }

// It stands still while all threads wait.
inline Time processor_time() { return std::max<Time>(now() - process.idle_time, 0); }

// Negative ids are the processor clocks of given threads and processes.
inline bool is_processor_clock(clockid_t clock) {
  return clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
}
inline bool is_clock(clockid_t clock) { return clock <= CLOCK_TAI; }

// As the program reads it: a scheduling point, at which time passes faster if it is being polled.
Time read_clock(SiteId site);
timespec to_timespec(Time time, clockid_t clock);
bool is_valid(const timespec& time);
Time deadline_at(const timespec& time, clockid_t clock);
Time deadline_after(const timespec& duration);
Time deadline_after(Time duration);

// When its deadline comes, the thread is put back in the enabled set.
void start_timer(Thread& thread, Time deadline, bool is_sleep);
void expire_timers();
// The running thread has been chosen before its deadline.
void expire_early();
// The timed thread whose deadline is next, or null.
Thread* next_timer();
void advance_clock_to(Time time);

}  // namespace heddle::rt
