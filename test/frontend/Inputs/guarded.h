// Correct classes that hand what they guard to a function. With -DFAULT, each has one fault that a function
// which ignores its argument would hide.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <shared_mutex>

class Guarded {
 public:
  template <class F>
  void modify(F&& change) {
#ifdef FAULT
    std::shared_lock<std::shared_mutex> lock(mutex_);
#else
    std::unique_lock<std::shared_mutex> lock(mutex_);
#endif
    change(value_);
  }
  // It could change the value, but says that it does not.
  template <class F>
  void with_read_lock(F&& look) {
    std::shared_lock<std::shared_mutex> lock(mutex_);
    look(value_);
  }

 private:
  std::shared_mutex mutex_;
  int value_ = 0;
};

class Cell {
 public:
  void update(const std::function<int(int)>& next) {
    int seen = value_;
#ifdef FAULT
    value_ = next(seen);
#else
    while (!value_.compare_exchange_strong(seen, next(seen))) {
    }
#endif
  }
  int get() const { return value_; }

 private:
  std::atomic<int> value_{0};
};
