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
  if (!is_clock(clock)) return with_errno(EINVAL);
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

HEDDLE_INTERCEPT(clock_t, clock, void) {
  read_clock(caller_site());
  return processor_time() / (kSecond / CLOCKS_PER_SEC);
}

HEDDLE_INTERCEPT(int, clock_nanosleep, clockid_t clock, int flags, const timespec* time,
                 timespec* remaining) {
  return -sleep_on_clock(clock, flags, time, remaining);
}

HEDDLE_INTERCEPT(int, nanosleep, const timespec* duration, timespec* remaining) {
  return with_errno(-sleep_on_clock(CLOCK_MONOTONIC, 0, duration, remaining));
}

HEDDLE_INTERCEPT(int, usleep, useconds_t microseconds) {
  return with_errno(sleep_until(deadline_after(Time{microseconds} * 1000)) ? 0 : EINTR);
}

HEDDLE_INTERCEPT(unsigned, sleep, unsigned seconds) {
  const Time deadline = deadline_after(seconds * kSecond);
  return sleep_until(deadline) ? 0 : (deadline - now()) / kSecond;
}

HEDDLE_INTERCEPT(int, sched_yield, void) {
  yield(caller_site());
  return 0;
}

}  // namespace heddle::rt
