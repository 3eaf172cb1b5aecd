// Spurious wake-ups, spurious failures and which waiter wakes are choices of the schedule.
// RUN: %heddle_cc -O1 %s -o %t && %verdicts
// RUN: for name in if_wait weak_once first_waiter; do finds assertion $name; done
// RUN: for name in while_wait weak_loop; do quiet $name; done
#include <stdatomic.h>
#include <unistd.h>

#include "Inputs/cases.h"

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
int loops, ready;
atomic_int value, arrivals, first_awake;

void wait_until_ready(void) {
  pthread_mutex_lock(&mutex);
  int place = ++arrivals;
  if (!ready) pthread_cond_wait(&changed, &mutex);
  while (loops && !ready) pthread_cond_wait(&changed, &mutex);
  assert(ready);
  if (first_awake == 0) first_awake = place;
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(&mutex);
}

void make_ready(void) {
  pthread_mutex_lock(&mutex);
  ready = 1;
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(&mutex);
}

void exchange(void) {
  int expected = 0, done;
  do done = atomic_compare_exchange_weak(&value, &expected, 1);
  while (loops && !done);
  assert(done);
}

void ready_after_both(void) {
  while (arrivals < 2) {}
  make_ready();
}

int main(int argc, char** argv) {
  CASE(if_wait) both(wait_until_ready, make_ready);
  CASE(while_wait) loops = 1, both(wait_until_ready, make_ready);
  CASE(weak_once) both(exchange, make_ready);
  CASE(weak_loop) loops = 1, both(exchange, make_ready);
  CASE(first_waiter) {
    loops = 1;
    start(ready_after_both);
    both(wait_until_ready, wait_until_ready);
    assert(first_awake == 1);
  }
}
