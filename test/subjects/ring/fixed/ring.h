#pragma once

#include <atomic>
#include <optional>

// A queue for one producer and one consumer.
class Ring {
 public:
  bool push(int value) {
    const unsigned tail = tail_.load();
    if (tail - head_.load() == kSlots) return false;
    slots_[tail % kSlots].store(value);
    tail_.store(tail + 1);
    return true;
  }

  std::optional<int> pop() {
    const unsigned head = head_.load();
    if (head == tail_.load()) return std::nullopt;
    const int value = slots_[head % kSlots].load();
    head_.store(head + 1);
    return value;
  }

 private:
  static constexpr unsigned kSlots = 2;

  std::atomic<int> slots_[kSlots] = {};
  std::atomic<unsigned> head_{0};
  std::atomic<unsigned> tail_{0};
};
