// Nothing leaks from one execution into the next: not the program's data, not a library's, not a thread's.
// RUN: %heddle_cxx -O1 %s -o %t && %verdicts
// RUN: quiet all --strategy random
// RUN: EXECUTIONS=10 quiet all --strategy random --isolate

// Started directly it makes one execution, with its usual output and status.
// RUN: %exits 9 %t status | FileCheck %s
// CHECK: 10 a
// CHECK-NEXT: at exit
// CHECK-NEXT: destructor
#include <cerrno>
#include <cfenv>
#include <iostream>
#include <vector>

#include "Inputs/cases.h"

int executions;
std::vector<int> before_threads(3000, 1);
thread_local int own = 7;
pthread_key_t key;

[[gnu::destructor]] void last() { std::cout << "destructor" << std::endl; }

void spoil_thread() {
  assert(own == 7 && errno == 0 && pthread_getspecific(key) == nullptr && std::fegetround() == FE_TONEAREST);
  own = errno = 1;
  pthread_setspecific(key, &key);
  std::fesetround(FE_UPWARD);
  char* volatile block = static_cast<char*>(calloc(1, 1 << 20));
  assert(block[0] == 0 && block[900000] == 0);
  block[0] = block[900000] = 1;
}

int main(int argc, char** argv) {
  pthread_key_create(&key, nullptr);
  volatile int on_stack = 0;
  both(spoil_thread, spoil_thread);

  errno = 0;
  spoil_thread();
  assert(++executions == 1 && on_stack++ == 0 && before_threads[2999]++ == 1);
  assert(rand() == 1804289383 && getenv("SPOILED") == nullptr && (std::cout.flags() & std::ios::hex) == 0);
  setenv("SPOILED", "1", 1);
  assert(argv[0][0]++ == '/');
  before_threads = {};
  before_threads.shrink_to_fit();
  std::cout << 10 << ' ' << std::hex << 10 << '\n';
  atexit([] { std::cout << "at exit\n"; });
  CASE(status) return 9;
}
