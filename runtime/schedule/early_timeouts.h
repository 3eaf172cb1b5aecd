// Tells whether a failed check is only a watchdog: a long time-out that fired early, and that its own thread
// then turned into the failure. What a periodic thread breaks after its time-out is a real fault.
#pragma once

#include "schedule/clock.h"

namespace heddle::rt {

// A second, less the steps since its deadline was computed.
inline constexpr Time kLongWait = kSecond - kSecond / 100;

// The running thread starts and ends a timed wait or a sleep.
void note_timed_wait();
void note_end_of_timed_wait(bool timed_out, bool others_ran);

// The clock has been put forward by this much although other threads could still run.
void note_time_cut_short(Time duration);
// The running thread has read the clock, or printed something.
void note_clock_read();
void note_output();

// For the execution that has just ended.
bool ended_by_watchdog();
// If it passed, makes points of the waits that it has shown to be periodic. See Plan::points.
void learn_periodic_waits();

}  // namespace heddle::rt
