#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

// Counts requests on a thread of its own.
class Flusher {
 public:
  Flusher() : thread_([this] { work(); }) {}

  ~Flusher() {
    {
      std::lock_guard<std::mutex> lock(mutex_);
      stopping_ = true;
    }
    wake_.notify_one();
    thread_.join();
  }

  void request() {
    std::lock_guard<std::mutex> lock(mutex_);
    ++pending_;
    wake_.notify_one();
  }

  int flushed() const {
    std::lock_guard<std::mutex> lock(mutex_);
    return flushed_;
  }

 private:
  void work() {
    std::unique_lock<std::mutex> lock(mutex_);
    while (!stopping_) {
      flushed_ += pending_;
      pending_ = 0;
      wake_.wait(lock);
    }
  }

  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::atomic<bool> stopping_{false};
  int pending_ = 0;
  int flushed_ = 0;
  std::thread thread_;
};
