// The deque of Chase and Lev, with the orders of Lê and others (PPoPP 2013). One thread pushes and takes.
#pragma once

#include <atomic>
#include <cassert>

class Subject {
 public:
  bool push(int value) {
    const long bottom = bottom_.load(std::memory_order_relaxed);
    if (bottom - top_.load(std::memory_order_acquire) == 2) return false;
    slots_[bottom % 2].store(value, std::memory_order_relaxed);
    std::atomic_thread_fence(std::memory_order_release);
    bottom_.store(bottom + 1, std::memory_order_relaxed);
    return true;
  }

  int take() {
    const long bottom = bottom_.load(std::memory_order_relaxed) - 1;
    bottom_.store(bottom, std::memory_order_relaxed);
    std::atomic_thread_fence(std::memory_order_seq_cst);
    long top = top_.load(std::memory_order_relaxed);
    if (top < bottom) return slots_[bottom % 2].load(std::memory_order_relaxed);
    const bool wins = top == bottom && top_.compare_exchange_strong(top, top + 1, std::memory_order_seq_cst,
                                                                    std::memory_order_relaxed);
    bottom_.store(bottom + 1, std::memory_order_relaxed);
    return wins ? slots_[bottom % 2].load(std::memory_order_relaxed) : -1;
  }

  int try_steal() {
    long top = top_.load(std::memory_order_acquire);
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (top >= bottom_.load(std::memory_order_acquire)) return -1;
    const int value = slots_[top % 2].load(std::memory_order_relaxed);
    return top_.compare_exchange_strong(top, top + 1, std::memory_order_seq_cst, std::memory_order_relaxed)
               ? value
               : -1;
  }

 private:
  std::atomic<long> top_{0};
  std::atomic<long> bottom_{0};
  std::atomic<int> slots_[2] = {0, 0};
};

namespace test {
constexpr int kThreads = 3;
inline Subject deque;
inline int sums[3];

inline int or_zero(int value) { return value < 0 ? 0 : value; }

inline void run(long thread) {
  if (thread > 0) return void(sums[thread] = or_zero(deque.try_steal()));
  deque.push(1);
  deque.push(4);
  sums[0] = or_zero(deque.take());
}
inline void finish() { assert(sums[0] + sums[1] + sums[2] + or_zero(deque.take()) == 5); }
}  // namespace test
