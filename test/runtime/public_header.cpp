// <heddle/heddle.h>, with Heddle and without.
// RUN: %heddle_cxx -std=c++11 -Wall -Wextra -Werror -O1 %s -o %t && %verdicts
// RUN: %clang_cxx -std=c++11 -Wall -Wextra -Werror -I%source_dir/runtime/include -pthread %s -o %t.native

// explore finds the failing schedule, and then runs it in the program itself, twice in one process if need be.
// RUN: %exits 1 %t explore 2>&1 | FileCheck %s --check-prefix=EXPLORE
// EXPLORE: heddle: the body returned false
// EXPLORE: count 1
// RUN: %t explore_fixed && %t.native explore_fixed && quiet explore_fixed
// RUN: %exits 1 %t explore_race 2>&1 | FileCheck %s --check-prefix=RACE
// RACE: data race between {{.*}}public_header.cpp:{{[0-9]+}} and
// RUN: finds exit explore

// A pinned order makes one execution enough, and gives way once the code has been fixed.
// RUN: %exits 1 %t pinned && %exits 1 %t.native pinned
// RUN: %t pinned_fixed && %t.native pinned_fixed && quiet pinned_fixed

// RUN: finds data-race named | FileCheck %s --check-prefix=NAMED
// NAMED: the adder
// RUN: quiet benign
#include <heddle/heddle.h>

#include <atomic>
#include <cstdio>
#include <mutex>
#include <thread>

#include "Inputs/cases.h"

std::atomic<int> count;
std::mutex mutex;
bool is_fixed;
int plain;

void add(const char* has_read, const char* has_written) {
  std::unique_lock<std::mutex> lock(mutex, std::defer_lock);
  if (is_fixed) lock.lock();
  const int seen = count;
  heddle::point(has_read);
  heddle::point(has_written);
  count = seen + 1;
}

bool adds_up() {
  count = 0;
  std::thread other([] { add("other has read", "other writes"); });
  add("main has read", "main writes");
  other.join();
  std::fprintf(stderr, "count %d\n", count.load());
  return count == 2;
}

bool adds_up_when_pinned() {
  heddle::order("other has read", "main writes");
  heddle::order("main has read", "other writes");
  return adds_up();
}

void race() {
  const auto add_plainly = [] { heddle::name_thread("the adder"), ++plain; };
  both(add_plainly, add_plainly);
}

int main(int argc, char** argv) {
  is_fixed = true;
  CASE(pinned_fixed) return !adds_up_when_pinned();
  CASE(explore_fixed) return !heddle::explore(adds_up, 500);
  CASE(explore) assert(heddle::explore(adds_up, 50));
  is_fixed = false;
  CASE(explore) return !heddle::explore(adds_up);
  CASE(explore_race) return !heddle::explore(race);
  CASE(pinned) return !adds_up_when_pinned();
  CASE(benign) heddle::benign_race(plain);
  race();
}
