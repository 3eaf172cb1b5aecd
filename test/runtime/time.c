// Time is virtual. Any time-out may fire, but a check that fails only by a long one is a watchdog.
// RUN: %heddle_cc -O1 %s -o %t && %verdicts
// RUN: for name in hour polled_clock busy_until_stopped watchdog long_sleep polling_watchdog; do EXECUTIONS=100 quiet $name; done
// RUN: for name in short_timeout short_sleep; do finds assertion $name; done
// RUN: finds assertion watchdog --watchdogs
// RUN: finds crash crash_after_timeout
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "Inputs/cases.h"

sem_t done;
atomic_int finished, stop, rounds;
int* volatile nowhere;

long milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int done_within(long limit) {
  long deadline = milliseconds() + limit;
  return sem_timedwait(&done, &(struct timespec){deadline / 1000, deadline % 1000 * 1000000}) == 0;
}

void work(void) { finished = 1, sem_post(&done); }
void sleep_an_hour(void) { long start = milliseconds(); sleep(3600); assert(milliseconds() - start >= 3600000); }
void poll_clock(void) { for (long end = milliseconds() + 60000; milliseconds() < end;) {} }
void stay_busy(void) { while (!stop) ++rounds; }
void stop_later(void) { sleep(60); stop = 1; }

int main(int argc, char** argv) {
  sem_init(&done, 0, 0);
  CASE(hour) both(sleep_an_hour, sleep_an_hour);
  CASE(polled_clock) both(poll_clock, sleep_an_hour);
  CASE(busy_until_stopped) both(stay_busy, stop_later);
  start(work);
  CASE(watchdog) assert(done_within(5000));
  CASE(short_timeout) assert(done_within(50));
  CASE(crash_after_timeout) return done_within(5000) ? 0 : *nowhere;
  CASE(long_sleep) sleep(2), assert(finished);
  CASE(short_sleep) usleep(2000), assert(finished);
  CASE(polling_watchdog) {
    for (int tries = 0; tries < 20 && !finished; ++tries) usleep(100000);
    assert(finished);
  }
}
