// A pair under a sequence lock, with the fences of Boehm (MSPC 2012).
#pragma once

#include <atomic>
#include <cassert>

class Subject {
 public:
  void set(int value) {
    unsigned version = 0;
    do {
      version = version_.load(std::memory_order_relaxed);
    } while (version % 2 != 0 ||
             !version_.compare_exchange_strong(version, version + 1, std::memory_order_acquire,
                                               std::memory_order_relaxed));
    std::atomic_thread_fence(std::memory_order_release);
    first_.store(value, std::memory_order_relaxed);
    second_.store(value, std::memory_order_relaxed);
    version_.store(version + 2, std::memory_order_release);
  }

  // Always 0.
  int difference() const {
    while (true) {
      const unsigned version = version_.load(std::memory_order_acquire);
      const int difference = first_.load(std::memory_order_relaxed) - second_.load(std::memory_order_relaxed);
      std::atomic_thread_fence(std::memory_order_acquire);
      if (version % 2 == 0 && version_.load(std::memory_order_relaxed) == version) return difference;
    }
  }

 private:
  std::atomic<unsigned> version_{0};
  std::atomic<int> first_{0};
  std::atomic<int> second_{0};
};

namespace test {
constexpr int kThreads = 3;
inline Subject pair;

inline void run(long thread) { thread == 0 ? assert(pair.difference() == 0) : pair.set(thread); }
inline void finish() { assert(pair.difference() == 0); }
}  // namespace test
