// Treiber's stack, whose nodes are never reused.
#pragma once

#include <atomic>
#include <cassert>

class Subject {
 public:
  void push(int value) {
    Node* node = new Node{value, top_.load(std::memory_order_relaxed)};
    while (!top_.compare_exchange_strong(node->next, node, std::memory_order_release,
                                         std::memory_order_relaxed)) {
    }
  }

  int pop() {
    Node* node = top_.load(std::memory_order_acquire);
    while (node != nullptr && !top_.compare_exchange_strong(node, node->next, std::memory_order_acquire,
                                                            std::memory_order_acquire)) {
    }
    return node == nullptr ? -1 : node->value;
  }

 private:
  struct Node {
    int value;
    Node* next;
  };

  std::atomic<Node*> top_{nullptr};
};

namespace test {
constexpr int kThreads = 2;
inline Subject stack;
inline int popped[2];

inline void run(long thread) {
  stack.push(1 + (2 * thread));
  if (thread == 0) stack.push(2);
  popped[thread] = stack.pop();
}
inline void finish() { assert(popped[0] + popped[1] + stack.pop() == 6); }
}  // namespace test
