// A value that one thread replaces and one reads, under a hazard pointer (Michael, TPDS 2004).
#pragma once

#include <atomic>
#include <cassert>
#include <cstdlib>

class Subject {
 public:
  void set(int value) {
    auto* fresh = static_cast<int*>(std::malloc(sizeof value));
    *fresh = value;
    int* old = current_.exchange(fresh, std::memory_order_seq_cst);
    while (old != nullptr && hazard_.load(std::memory_order_seq_cst) == old) {
    }
    if (old != nullptr) std::free(old);
  }

  int get() {
    int* seen = nullptr;
    do {
      seen = current_.load(std::memory_order_relaxed);
      hazard_.store(seen, std::memory_order_seq_cst);
    } while (current_.load(std::memory_order_seq_cst) != seen);
    const int value = seen == nullptr ? 0 : *seen;
    hazard_.store(nullptr, std::memory_order_release);
    return value;
  }

 private:
  std::atomic<int*> current_{nullptr};
  std::atomic<int*> hazard_{nullptr};
};

namespace test {
constexpr int kThreads = 2;
inline Subject cell;

inline void run(long thread) {
  if (thread == 0) return assert(cell.get() <= 2);
  cell.set(1);
  cell.set(2);
}
inline void finish() {}
}  // namespace test
