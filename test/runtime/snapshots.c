// What happened before a snapshot still counts after it, and a large block is checked to its end.
// RUN: %heddle_cc -O1 %s -o %t && %verdicts

// After 400,000 accesses of set-up beside an idle thread, a fault needs three exact switches.
// RUN: EXECUTIONS=3000 finds assertion late_order --fail-fast
// RUN: EXECUTIONS=300 quiet late_order_locked | FileCheck %s --check-prefix=RESUMED
// RUN: EXECUTIONS=20 quiet late_order_locked --from-start | not grep 'from a snapshot'
// RESUMED: Only the end was varied in {{.*}} which resumed a long one

// The set-up's write races with a read that only few schedules make.
// RUN: finds data-race early_write
// RUN: quiet early_write_ordered

// RUN: for name in copy_end free_end; do EXECUTIONS=20 finds data-race $name; done
// RUN: EXECUTIONS=20 quiet copy_apart
// RUN: EXECUTIONS=2 finds crash wild_copy --memory 100

// The frames below a coroutine's stack are still in use.
// RUN: for name in coroutine coroutine_first; do EXECUTIONS=200 quiet $name; done
#include <semaphore.h>
#include <stdatomic.h>
#include <ucontext.h>

#include "Inputs/cases.h"

enum { kBytes = 3 << 20 };

volatile char* table;
sem_t stop;
atomic_int step, is_ready;
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
int is_locked, sink;
memory_order ready_order = memory_order_relaxed;

void idle(void) { sem_wait(&stop); }
void nothing(void) {}

void count(void) {
  if (is_locked) pthread_mutex_lock(&mutex);
  for (int next = 1; next <= 6; ++next) step = next;
  if (is_locked) pthread_mutex_unlock(&mutex);
}

void look(void) {
  if (is_locked) pthread_mutex_lock(&mutex);
  const int first = step, second = step;
  assert(first != 2 || second != 5);
  if (is_locked) pthread_mutex_unlock(&mutex);
}

void meet_after_setup(void) {
  const pthread_t pool = start(idle);
  for (int at = 0; at < 400000; ++at) table[at] = (char)at;
  both(count, look);
  sem_post(&stop);
  pthread_join(pool, NULL);
}

void read_if_between(void) {
  const int first = atomic_load_explicit(&step, memory_order_relaxed);
  const int second = atomic_load_explicit(&step, memory_order_relaxed);
  if (first == 1 && second == 2 && atomic_load_explicit(&is_ready, ready_order)) sink = table[5000];
}

void write_early(void) {
  const pthread_t reader = start(read_if_between);
  table[5000] = 1;
  atomic_store_explicit(&is_ready, 1, memory_order_release);
  for (int next = 1; next <= 3; ++next) atomic_store_explicit(&step, next, memory_order_relaxed);
  pthread_join(reader, NULL);
}

size_t filled = kBytes;
void fill(void) { memset((char*)table, 1, filled); }
void read_end(void) { sink = table[kBytes - 5000], atomic_store_explicit(&is_ready, 1, memory_order_relaxed); }
void release(void) {
  while (!atomic_load_explicit(&is_ready, memory_order_relaxed)) {}
  free((char*)table);
}
void overrun(void) { memset(&sink, 0, filled); }

__attribute__((noinline)) void run_on(char* stack, size_t size, void (*routine)(void)) {
  ucontext_t caller, callee;
  getcontext(&callee);
  callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
  callee.uc_link = &caller;
  makecontext(&callee, routine, 0);
  swapcontext(&caller, &callee);
}

pthread_t counter;
void start_counting(void) { counter = start(count), count(); }

__attribute__((noinline)) void return_from_coroutine(void) {
  char stack[1 << 16];
  run_on(stack, sizeof stack, start_counting);
  is_ready = 1;
  pthread_join(counter, NULL);  // Which overwrites the frame of run_on.
}

void count_in_coroutine(void) {
  return_from_coroutine();
  assert(is_ready);
}

int main(int argc, char** argv) {
  table = malloc(kBytes);
  sem_init(&stop, 0, 0);
  CASE(late_order) meet_after_setup();
  CASE(late_order_locked) is_locked = 1, meet_after_setup();
  CASE(early_write) write_early();
  CASE(early_write_ordered) ready_order = memory_order_acquire, write_early();
  CASE(copy_end) both(fill, read_end);
  CASE(copy_apart) filled = kBytes - 5000, both(fill, read_end);
  CASE(free_end) both(release, read_end);
  CASE(coroutine) pthread_join(start(nothing), NULL), count_in_coroutine();
  CASE(coroutine_first) count_in_coroutine();
  CASE(wild_copy) filled = (unsigned)-1, both(overrun, nothing);
}
