// Correct classes that a simple judge would raise an alarm about, and classes that try the search's limits.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <vector>

// No call completes unless it meets another.
class Exchanger {
 public:
  int exchange(int value) {
    std::unique_lock<std::mutex> lock(mutex_);
    if (waiter_ != nullptr) {
      const int theirs = waiter_->value;
      *waiter_ = {value, true};
      waiter_ = nullptr;
      met_.notify_all();
      return theirs;
    }
    Slot slot = {value, false};
    waiter_ = &slot;
    met_.wait(lock, [&] { return slot.met; });
    return slot.value;
  }

  bool has_waiter() const {
    std::lock_guard<std::mutex> lock(mutex_);
    return waiter_ != nullptr;
  }

 private:
  struct Slot {
    int value;
    bool met;
  };

  mutable std::mutex mutex_;
  std::condition_variable met_;
  Slot* waiter_ = nullptr;
};

// Each method but the first two fails or hangs, with or without other threads.
class Hazards {
 public:
  void push(int value) {
    std::lock_guard<std::mutex> lock(mutex_);
    items_.push_back(value);
  }

  // Spins for long, but not for ever.
  bool poll() {
    for (int tries = 0; tries < 500; ++tries) {
      if (never_.load()) return true;
    }
    return false;
  }

  int pop() {
    std::lock_guard<std::mutex> lock(mutex_);
    if (items_.empty()) std::abort();
    const int value = items_.back();
    items_.pop_back();
    return value;
  }

  void spin() {
    while (!never_.load()) {
    }
  }

  void hoard() {
    std::vector<char*> blocks;
    while (true) blocks.push_back(new char[1 << 24]);
  }

 private:
  std::mutex mutex_;
  std::vector<int> items_;
  std::atomic<bool> never_{false};
};

struct Plain {
  int value = 0;
};
