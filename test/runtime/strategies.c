// Every strategy finds a lost update. The exhaustive ones make exactly as many executions as there are classes,
// or schedules within the bound, however many workers share the work.
// RUN: %heddle_cc -O1 %s -o %t && %verdicts
// RUN: for strategy in auto random pct pos bounded dpor; do finds assertion lost --strategy $strategy; done
// RUN: quiet lost --strategy bounded --bound 0

// 6! / (2! 2! 2!) orders of the critical sections; each of five reads before or after the write.
// RUN: quiet sections --strategy dpor && FileCheck %s -DN=90 < report.json
// RUN: quiet readers --strategy dpor && FileCheck %s -DN=32 < report.json
// RUN: heddle run %t --strategy dpor --jobs 2 --executions 2000 --json report.json -- sections && FileCheck %s -DN=90 < report.json
// CHECK-DAG: "exhaustive": true
// CHECK-DAG: "executions": [[N]],

// A random walk finds this less than once in 10,000 executions: the reader must come while all forty writers are
// halfway or have not begun. Holding threads at one site finds it about once in 20.
// RUN: EXECUTIONS=1000 quiet crowd --strategy random
// RUN: EXECUTIONS=300 finds assertion crowd --fail-fast
#include <stdatomic.h>

#include "Inputs/cases.h"

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
atomic_int first, second, noise;
int count;

void add(void) { first = first + 1; }
void read_first(void) { assert(first < 2); }
void write_both(void) { first = 1, second = 1; }

void read_late(void) {
  for (int step = 0; step < 12; ++step) ++noise;
  assert(first == 0 || second == 1);
}

void two_sections(void) {
  for (int section = 0; section < 2; ++section) {
    pthread_mutex_lock(&mutex);
    ++count;
    pthread_mutex_unlock(&mutex);
  }
}

void crowd(void (*one)(void), int others, void (*other)(void)) {
  pthread_t threads[64] = {start(one)};
  for (int at = 1; at <= others; ++at) threads[at] = start(other);
  for (int at = 0; at <= others; ++at) pthread_join(threads[at], NULL);
}

int main(int argc, char** argv) {
  CASE(lost) both(add, add), assert(first == 2);
  CASE(sections) crowd(two_sections, 2, two_sections);
  CASE(readers) crowd(add, 5, read_first);
  CASE(crowd) crowd(read_late, 40, write_both);
}
