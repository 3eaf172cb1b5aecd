// Lamport's queue, for one producer and one consumer.
#pragma once

#include <atomic>
#include <cassert>

class Subject {
 public:
  bool push(int value) {
    const unsigned tail = tail_.load(std::memory_order_relaxed);
    if (tail - head_.load(std::memory_order_acquire) == 2) return false;
    slots_[tail % 2] = value;
    tail_.store(tail + 1, std::memory_order_release);
    return true;
  }

  int pop() {
    const unsigned head = head_.load(std::memory_order_relaxed);
    if (head == tail_.load(std::memory_order_acquire)) return -1;
    const int value = slots_[head % 2];
    head_.store(head + 1, std::memory_order_release);
    return value;
  }

 private:
  std::atomic<unsigned> head_{0};
  std::atomic<unsigned> tail_{0};
  int slots_[2] = {};
};

namespace test {
constexpr int kThreads = 2;
inline Subject ring;
inline int counts[2] = {1, 1};

inline void run(long thread) {
  for (int round = 0; round < 3; ++round) {
    if (thread == 0) {
      counts[0] += ring.push(counts[0]);
    } else if (const int value = ring.pop(); value >= 0) {
      assert(value == counts[1]++);
    }
  }
}
inline void finish() {}
}  // namespace test
