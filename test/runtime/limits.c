// A thousand threads at once work, and any number one after another. Beyond the limit the refusal is clear.
// RUN: %heddle_cc -O1 %s -o %t && %verdicts
// RUN: EXECUTIONS=2 quiet thousand
// RUN: EXECUTIONS=2 finds data-race thousand_unlocked --ignore assertion
// RUN: EXECUTIONS=2 quiet one_after_another
// RUN: EXECUTIONS=1 refuses too_many | FileCheck %s
// CHECK: more than 2048 threads at once
#include "Inputs/cases.h"

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_t threads[3000];
int count;

void add_unlocked(void) { ++count; }
void add(void) { pthread_mutex_lock(&mutex); ++count; pthread_mutex_unlock(&mutex); }

void at_once(int number, void (*routine)(void)) {
  for (int at = 0; at < number; ++at) threads[at] = start(routine);
  for (int at = 0; at < number; ++at) pthread_join(threads[at], NULL);
}

int main(int argc, char** argv) {
  CASE(thousand) at_once(1000, add), assert(count == 1000);
  CASE(thousand_unlocked) at_once(1000, add_unlocked);
  CASE(too_many) at_once(3000, add);
  CASE(one_after_another) for (int round = 0; round < 5000; ++round) at_once(2, add);
}
