// A failed expectation of GoogleTest is a finding, with its text and its line.
// RUN: %scratch && %heddle_cxx %s -lgtest -lgtest_main -o suite
// RUN: %exits 1 %heddle run ./suite --executions 200 --fail-fast --json report.json | FileCheck %s
// RUN: %exits 1 %heddle replay heddle-out/assertion-*.toml --strict | FileCheck %s
// RUN: %heddle run ./suite --executions 100 -- --gtest_filter=Tickets.Atomic

#include <gtest/gtest.h>

#include <atomic>
#include <thread>

TEST(Tickets, Atomic) {
  std::atomic<int> next = 0;
  std::thread other([&] { ++next; });
  ++next;
  other.join();
  EXPECT_EQ(next, 2);
}

TEST(Tickets, LoadThenStore) {
  std::atomic<int> next = 0;
  std::thread other([&] { next = next + 1; });
  next = next + 1;
  other.join();
  // CHECK: heddle: assertion: Expected equality of these values: next Which is: 1 2
  // CHECK-NOT: update
  // CHECK: store  next ← 1
  // CHECK: store  next ← 1
  // CHECK: Tickets.LoadThenStore {{.*}}googletest.cpp:[[@LINE+1]]
  EXPECT_EQ(next, 2);
}
