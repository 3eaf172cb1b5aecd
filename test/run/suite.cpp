// Each test of a suite is searched alone, and one that cannot be costs only itself.
// RUN: %scratch && %heddle_cxx %s -lgtest -lgtest_main -o suite
// RUN: %exits 1 %heddle run ./suite --executions 20000 --jobs 1 --json report.json --junit report.xml > summary.txt
// RUN: FileCheck %s --input-file summary.txt
// CHECK:     In the test Rare.Order.
// CHECK:     Of 25 tests, searched alone: 22; with no thread: 2.
// CHECK-DAG: Many/Fine.Counts/19: nothing found
// CHECK-DAG: Rare.Order: assertion-
// CHECK:     Did not search Kernel.Queues: {{.*}} io_setup

// RUN: grep -F -- '--gtest_filter=Rare.Order' heddle-out/assertion-*.toml
// RUN: %exits 1 %heddle replay --strict heddle-out/assertion-*.toml
// RUN: %exits 1 %heddle merge report.json --junit merged.xml
// RUN: for file in report.xml merged.xml; do FileCheck %s --check-prefix=JUNIT --input-file $file || exit 1; done
// JUNIT:     tests="25" failures="1" errors="0" skipped="3"
// JUNIT-DAG: name="Rare.Order" {{.*}}<failure
// JUNIT-DAG: name="Alone.Dies" {{.*}}<skipped message="it starts no thread"/>

// RUN: %heddle run ./suite --executions 2000 -- --gtest_filter=-Rare.*
// RUN: %exits 2 %heddle run ./suite --executions 5 --jobs 1 2>&1 | FileCheck %s --check-prefix=SHORT
// SHORT: some tests of suite were not searched
// RUN: %exits 2 %heddle run ./suite -- --gtest_filter=Alone.* 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: no test of suite starts a thread

// A test that needs an earlier one fails alone, which must not pass.
// RUN: env CHAIN=1 %exits 2 %heddle run ./suite --executions 100 -- --gtest_filter=Chain.* 2>&1 | FileCheck %s --check-prefix=CHAIN
// RUN: env CHAIN=1 %heddle run ./suite --executions 100 --whole-program -- --gtest_filter=Chain.*
// CHAIN: --whole-program

// A test that never reaches its first thread leaves time for the next.
// RUN: env SLOW=1 %exits 2 %heddle run ./suite --time 5s --jobs 1 -- --gtest_filter=Slow.* 2>&1 | FileCheck %s --check-prefix=SLOW
// SLOW-DAG: Slow.Quick: nothing found
// SLOW-DAG: Did not search Slow.Endless: no execution came to an end

#include <gtest/gtest.h>

#include <atomic>
#include <sys/syscall.h>
#include <unistd.h>

#include <mutex>
#include <thread>

struct Fine : testing::TestWithParam<int> {};

TEST_P(Fine, Counts) {
  std::mutex mutex;
  int count = 0;
  const auto add = [&] {
    for (int round = 0; round < 10; ++round) {
      const std::lock_guard<std::mutex> lock(mutex);
      ++count;
    }
  };
  std::thread other(add);
  add();
  other.join();
  EXPECT_EQ(count, 20);
}
INSTANTIATE_TEST_SUITE_P(Many, Fine, testing::Range(0, 20));

static bool is_prepared;

TEST(Chain, Prepares) {
  std::thread([] { is_prepared = true; }).join();
}
TEST(Chain, Follows) { EXPECT_TRUE(is_prepared || std::getenv("CHAIN") == nullptr); }

// Only under SLOW, so that the other runs count the same tests.
static const bool has_slow_tests = [] {
  struct Slow : testing::Test {
    explicit Slow(bool is_endless) : is_endless(is_endless) {}
    void TestBody() override {
      for (unsigned long count = is_endless; count != 0; ++count) asm volatile("" : "+r"(count));
      std::thread([] {}).join();
    }
    bool is_endless;
  };
  if (std::getenv("SLOW") == nullptr) return false;
  for (const bool is_endless : {true, false}) {
    testing::RegisterTest("Slow", is_endless ? "Endless" : "Quick", nullptr, nullptr, __FILE__, __LINE__,
                          [=] { return new Slow(is_endless); });
  }
  return true;
}();

TEST(Alone, Dies) { EXPECT_DEATH(abort(), ""); }

TEST(Rare, Order) {
  std::atomic<int> step{0};
  std::thread writer([&] {
    for (int next = 1; next <= 8; ++next) step = next;
  });
  const int first = step, second = step;
  writer.join();
  EXPECT_FALSE(first == 3 && second == 6);
}

TEST(Kernel, Queues) {
  std::thread([] { syscall(SYS_io_setup, 0, 0); }).join();
}
