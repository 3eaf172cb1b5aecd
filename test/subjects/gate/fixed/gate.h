#pragma once

#include <condition_variable>
#include <mutex>

class Gate {
 public:
  // Waits until the gate is open.
  void pass() {
    std::unique_lock<std::mutex> lock(mutex_);
    while (!open_) opened_.wait(lock);
  }

  void open() {
    std::lock_guard<std::mutex> lock(mutex_);
    open_ = true;
    opened_.notify_all();
  }

  bool is_open() const {
    std::lock_guard<std::mutex> lock(mutex_);
    return open_;
  }

 private:
  mutable std::mutex mutex_;
  std::condition_variable opened_;
  bool open_ = false;
};
