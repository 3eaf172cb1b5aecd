// Tests whose variables follow each other in the same memory.
#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

using namespace std::chrono_literals;

TEST(Shop, Counts) {
  std::mutex ledger;
  int sales = 0;
  const auto sell = [&] {
    const std::lock_guard lock(ledger);
    ++sales;
  };
  std::thread other(sell);
  sell();
  other.join();
  EXPECT_EQ(sales, 2);
}

TEST(Shop, Adds) { EXPECT_EQ(1 + 1, 2); }

TEST(Shop, Sleeps) {
  std::atomic<bool> open{false};
  std::thread other([&] { open = true; });
  std::this_thread::sleep_for(10ms);
  for (int look = 0; look < 3; ++look) {
    EXPECT_TRUE(look == 0 || open.load())
        << "after " << 10 << " ms";
  }
  other.join();
}

TEST(Shop, TimesOut) {
  std::mutex door;
  std::condition_variable bell;
  bool rung = false;
  std::thread other([&] {
    const std::lock_guard lock(door);
    rung = true;
    bell.notify_one();
  });
  std::unique_lock lock(door);
  EXPECT_TRUE(bell.wait_for(lock, 5ms, [&] { return rung; }));
  lock.unlock();
  other.join();
}
