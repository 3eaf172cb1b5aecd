// Clocks and sleeps. The vDSO reads clocks without a system call, and a trapped call is slow.
#include <sys/time.h>
#include <unistd.h>

#include <ctime>

#include "entry/intercept.h"
#include "kernel/machine_model.h"
#include "schedule/scheduler.h"
#include "schedule/waiting.h"
#include "threads/sleep.h"

namespace heddle::rt {

HEDDLE_INTERCEPT(int, clock_gettime, clockid_t clock, timespec* time) {
  if (run.passthrough) return with_errno(static_cast<int>(-kernel(SYS_clock_gettime, clock, time)));
  *time = clock_time(clock);
  return 0;
}

HEDDLE_INTERCEPT(int, gettimeofday, timeval* time, void* /*zone*/) {
  const timespec exact = clock_time(CLOCK_REALTIME);
  if (time != nullptr) *time = {exact.tv_sec, exact.tv_nsec / 1000};
  return 0;
}

HEDDLE_INTERCEPT(time_t, time, time_t* result) {
  const time_t seconds = clock_time(CLOCK_REALTIME).tv_sec;
  if (result != nullptr) *result = seconds;
  return seconds;
}

HEDDLE_INTERCEPT(int, timespec_get, timespec* time, int base) {
  *time = clock_time(CLOCK_REALTIME);
  return base;
}

HEDDLE_INTERCEPT(clock_t, clock, void) { return read_clock(caller_site()) / (kSecond / CLOCKS_PER_SEC); }

HEDDLE_INTERCEPT(int, clock_nanosleep, clockid_t clock, int flags, const timespec* time,
                 timespec* /*remaining*/) {
  return -sleep_on_clock(clock, flags, time);
}

HEDDLE_INTERCEPT(int, nanosleep, const timespec* duration, timespec* /*remaining*/) {
  return with_errno(-sleep_on_clock(CLOCK_MONOTONIC, 0, duration));
}

HEDDLE_INTERCEPT(int, usleep, useconds_t microseconds) {
  sleep_until(deadline_after(Time{microseconds} * 1000));
  return 0;
}

HEDDLE_INTERCEPT(unsigned, sleep, unsigned seconds) {
  sleep_until(deadline_after(seconds * kSecond));
  return 0;
}

HEDDLE_INTERCEPT(int, sched_yield, void) {
  yield(caller_site());
  return 0;
}

}  // namespace heddle::rt
