// From one passing run, prediction finds a failure that 10,000 random schedules miss. It needs the one step
// between two of a thread's 600 to meet the one step between two of another's 200.
//
// RUN: %scratch && %heddle_cxx -O1 %s -o buggy
// RUN: %heddle run buggy --strategy random --executions 10000 --jobs 1
// RUN: %exits 1 %heddle run buggy --strategy predict --executions 20 --fail-fast --jobs 1 | FileCheck %s
// RUN: %exits 1 %heddle replay heddle-out/*.toml --strict
// RUN: %heddle run buggy --strategy predict --executions 200 --jobs 1 -- careful
// CHECK: connected
#include <pthread.h>

#include <atomic>
#include <cassert>

std::atomic<int> ticks;
std::atomic<bool> connected{true};
bool careful;

void work(int steps) {
  for (int step = 0; step < steps; ++step) ++ticks;
}

void send() {
  if (connected && !careful) assert(connected);
}

void* reconnect(void*) {
  work(100);
  connected = false;
  connected = true;
  work(100);
  return nullptr;
}

int main(int argc, char**) {
  careful = argc > 1;
  pthread_t thread;
  pthread_create(&thread, nullptr, reconnect, nullptr);
  work(500);
  send();
  work(100);
  pthread_join(thread, nullptr);
}
