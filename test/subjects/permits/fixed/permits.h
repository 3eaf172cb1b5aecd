#pragma once

#include <atomic>
#include <cassert>

class Permits {
 public:
  bool acquire() {
    int before = free_.load();
    do {
      if (before == 0) return false;
    } while (!free_.compare_exchange_weak(before, before - 1));
    assert(before > 0);
    return true;
  }

  void release() { free_.fetch_add(1); }

  int available() const { return free_.load(); }

 private:
  std::atomic<int> free_{3};
};
