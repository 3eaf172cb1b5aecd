// A pair under a reader-writer lock whose two sides each raise a flag and look at the other's.
#pragma once

#include <atomic>
#include <cassert>

class Subject {
 public:
  void add() {
    while (writing_.exchange(true, std::memory_order_seq_cst)) {
    }
    while (readers_.load(std::memory_order_seq_cst) != 0) {
    }
    ++first_;
    ++second_;
    writing_.store(false, std::memory_order_release);
  }

  // -1 beside a writer.
  int try_sum() {
    readers_.fetch_add(1, std::memory_order_seq_cst);
    const int sum = writing_.load(std::memory_order_seq_cst) ? -1 : first_ + second_;
    readers_.fetch_sub(1, std::memory_order_release);
    return sum;
  }

 private:
  std::atomic<bool> writing_{false};
  std::atomic<int> readers_{0};
  int first_ = 0;
  int second_ = 0;
};

namespace test {
constexpr int kThreads = 3;
inline Subject pair;

inline void run(long thread) { thread == 0 ? assert(pair.try_sum() % 2 != 1) : pair.add(); }
inline void finish() { assert(pair.try_sum() == 4); }
}  // namespace test
