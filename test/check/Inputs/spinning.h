// Classes whose calls spin for far longer than the search lets them.
#pragma once

#include <atomic>

// Correct: take() gives up in the end, with or without other threads.
class Patient {
 public:
  void put() { ++items_; }
  bool take() {
    for (int round = 0; round < 5000; ++round) {
      int seen = items_;
      while (seen > 0) {
        if (items_.compare_exchange_strong(seen, seen - 1)) return true;
      }
    }
    return false;
  }

 private:
  std::atomic<int> items_{0};
};

// take() spins for ever if there is nothing. With -DFAULT, count() can see a put() half done.
class Endless {
 public:
  void put() {
#ifdef FAULT
    items_ += 100;
    items_ -= 99;
#else
    ++items_;
#endif
  }
  void take() {
    for (int seen = items_; seen <= 0 || !items_.compare_exchange_strong(seen, seen - 1);) seen = items_;
  }
  int count() const { return items_; }

 private:
  std::atomic<int> items_{0};
};
