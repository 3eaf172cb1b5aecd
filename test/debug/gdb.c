// gdb stops at the failure in the program's own frame, on real threads, and can go to any step or switch.
// RUN: %scratch
// RUN: %heddle_cc %s -o program
// RUN: %exits 1 %heddle run ./program --jobs 1 --executions 500 -- twice
// RUN: printf 'print visitors\ninfo threads\nbt\nheddle-step 1\nheddle-switch\ncontinue\n' \
// RUN:   | %heddle replay heddle-out/assertion-*.toml --gdb 2>&1 | FileCheck %s
//
// A race does not end the execution, so the stop is at its second access.
// RUN: echo | %heddle replay heddle-out/data-race-*.toml --gdb 2>&1 | FileCheck %s --check-prefix RACE
//
// One variable is all that another debugger needs: the schedule supplies the program's arguments.
// RUN: HEDDLE_SCHEDULE=$(echo heddle-out/assertion-*.toml) %exits 134 ./program 2>&1 | FileCheck %s --check-prefix ALONE
// RUN: %heddle replay heddle-out/assertion-*.toml --launch | FileCheck %s --check-prefix LAUNCH
// RUN: HEDDLE_SCHEDULE=missing.toml %exits 2 ./program 2>&1 | FileCheck %s --check-prefix MISSING
// ALONE: Assertion `before > 0' failed
// LAUNCH: HEDDLE_SCHEDULE={{.*}}.toml{{'?}} {{.*}}/program
// MISSING: missing.toml
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int tickets = 1;
static int visitors;

static void* take(void* unused) {
  // RACE: heddle: data race on visitors
  // RACE: in take {{.*}}gdb.c:[[@LINE+1]]
  ++visitors;
  if (tickets == 0) return unused;
  const int before = tickets--;
  // CHECK: heddle: assertion failed: before > 0
  // CHECK: in take {{.*}}gdb.c:[[@LINE+1]]
  assert(before > 0);
  // CHECK: $1 = 2
  // CHECK: 1 Thread
  // CHECK: heddle: step {{[12]}},
  // CHECK: heddle: step {{[0-9]+}}, thread {{[12]}}
  // CHECK: heddle: assertion failed: before > 0
  return unused;
}

int main(int argc, char** argv) {
  (void)argv;
  pthread_t threads[2];
  for (int index = 0; index < argc; ++index) pthread_create(&threads[index], 0, take, 0);
  for (int index = 0; index < argc; ++index) pthread_join(threads[index], 0);
}
