// A counter under the lock of Mellor-Crummey and Scott (TOCS 1991).
#pragma once

#include <atomic>
#include <cassert>

class Subject {
 public:
  int add() {
    Waiter* own = new Waiter;
    own->waits.store(true, std::memory_order_relaxed);
    if (Waiter* before = last_.exchange(own, std::memory_order_acq_rel)) {
      before->next.store(own, std::memory_order_release);
      while (own->waits.load(std::memory_order_acquire)) {
      }
    }
    const int count = ++count_;
    Waiter* expected = own;
    if (last_.compare_exchange_strong(expected, nullptr, std::memory_order_release,
                                      std::memory_order_relaxed))
      return count;
    Waiter* after = nullptr;
    while ((after = own->next.load(std::memory_order_acquire)) == nullptr) {
    }
    after->waits.store(false, std::memory_order_release);
    return count;
  }

 private:
  struct Waiter {
    std::atomic<Waiter*> next{nullptr};
    std::atomic<bool> waits{false};
  };

  std::atomic<Waiter*> last_{nullptr};
  int count_ = 0;
};

namespace test {
constexpr int kThreads = 3;
inline Subject counter;

inline void run(long /*thread*/) { counter.add(); }
inline void finish() { assert(counter.add() == 4); }
}  // namespace test
