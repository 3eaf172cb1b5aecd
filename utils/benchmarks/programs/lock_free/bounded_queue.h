// Vyukov's bounded queue, for any number of producers and consumers. A call may fail beside another.
#pragma once

#include <atomic>
#include <cassert>

class Subject {
 public:
  bool try_push(int value) {
    unsigned tail = tail_.load(std::memory_order_relaxed);
    Cell& cell = cells_[tail % 2];
    if (cell.turn.load(std::memory_order_acquire) != tail ||
        !tail_.compare_exchange_strong(tail, tail + 1, std::memory_order_relaxed, std::memory_order_relaxed))
      return false;
    cell.value = value;
    cell.turn.store(tail + 1, std::memory_order_release);
    return true;
  }

  int try_pop() {
    unsigned head = head_.load(std::memory_order_relaxed);
    Cell& cell = cells_[head % 2];
    if (cell.turn.load(std::memory_order_acquire) != head + 1 ||
        !head_.compare_exchange_strong(head, head + 1, std::memory_order_relaxed, std::memory_order_relaxed))
      return -1;
    const int value = cell.value;
    cell.turn.store(head + 2, std::memory_order_release);
    return value;
  }

 private:
  struct Cell {
    std::atomic<unsigned> turn;
    int value;
  };

  Cell cells_[2] = {{0, 0}, {1, 0}};
  std::atomic<unsigned> head_{0};
  std::atomic<unsigned> tail_{0};
};

namespace test {
constexpr int kThreads = 2;
inline Subject queue;

inline void run(long thread) {
  for (int value = 1; value <= 3; ++value)
    thread == 0 ? void(queue.try_push(value)) : assert(queue.try_pop() <= value);
}
inline void finish() {}
}  // namespace test
