// The queue of Michael and Scott (PODC 1996), whose nodes are never reused.
#pragma once

#include <atomic>
#include <cassert>

class Subject {
 public:
  void push(int value) {
    Node* node = new Node{value, nullptr};
    for (bool linked = false; !linked;) {
      Node* tail = tail_.load(std::memory_order_acquire);
      Node* next = nullptr;
      linked = tail->next.compare_exchange_strong(next, node, std::memory_order_acq_rel,
                                                  std::memory_order_acquire);
      tail_.compare_exchange_strong(tail, linked ? node : next, std::memory_order_release,
                                    std::memory_order_relaxed);
    }
  }

  int pop() {
    while (true) {
      Node* head = head_.load(std::memory_order_acquire);
      Node* next = head->next.load(std::memory_order_acquire);
      if (next == nullptr) return -1;
      if (head_.compare_exchange_strong(head, next, std::memory_order_release, std::memory_order_relaxed))
        return next->value;
    }
  }

 private:
  struct Node {
    int value;
    std::atomic<Node*> next;
  };

  Node first_ = {0, nullptr};
  std::atomic<Node*> head_{&first_};
  std::atomic<Node*> tail_{&first_};
};

namespace test {
constexpr int kThreads = 3;
inline Subject queue;

inline void run(long thread) {
  if (thread > 0) queue.push(thread);
  if (thread < 2) assert(queue.pop() != 0);
}
inline void finish() {}
}  // namespace test
