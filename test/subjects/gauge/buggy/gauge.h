#pragma once

#include <mutex>

class Gauge {
 public:
  void record(int value) {
    std::lock_guard<std::mutex> lock(mutex_);
    ++samples_;
    if (value > peak_) peak_ = value;
  }

  int samples() const {
    std::lock_guard<std::mutex> lock(mutex_);
    return samples_;
  }

  int peak() const {
    return peak_;
  }

 private:
  mutable std::mutex mutex_;
  int samples_ = 0;
  int peak_ = 0;
};
