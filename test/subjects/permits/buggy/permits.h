#pragma once

#include <atomic>
#include <cassert>

class Permits {
 public:
  bool acquire() {
    int before = free_.load();
    if (before == 0) return false;
    before = free_.fetch_sub(1);
    assert(before > 0);
    return true;
  }

  void release() { free_.fetch_add(1); }

  int available() const { return free_.load(); }

 private:
  std::atomic<int> free_{3};
};
