// A lost update after 120,000 steps is found in a few executions, and its twin is quiet.
// A hold at the rare store succeeds in about every other execution, so 24 all miss with odds of one in millions.
// RUN: %scratch && %heddle_cc -O1 %s -o lossy && %heddle_cc -O1 -DFIXED %s -o fixed
// RUN: for strategy in auto random pct pos; do \
// RUN:   %exits 1 %heddle run ./lossy --strategy $strategy --executions 24 --jobs 1 --fail-fast | FileCheck %s || exit 1; done
// RUN: %heddle run ./fixed --executions 24 --jobs 1
// CHECK: assertion failed: finished == 3
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int work, finished;

static void* run(void* unused) {
  for (int round = 0; round < 40000; ++round) ++work;
#ifdef FIXED
  ++finished;
#else
  finished = finished + 1;
#endif
  return unused;
}

int main(void) {
  pthread_t threads[3];
  for (int index = 0; index < 3; ++index) pthread_create(&threads[index], NULL, run, NULL);
  for (int index = 0; index < 3; ++index) pthread_join(threads[index], NULL);
  assert(finished == 3);
}
