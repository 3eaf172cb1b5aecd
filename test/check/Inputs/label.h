// clear lacks the lock, and three methods suffer from it.
#pragma once

#include <mutex>

class Label {
 public:
  void clear() { text_ = nullptr; }

  char first() const {
    std::lock_guard<std::mutex> lock(mutex_);
    return text_ != nullptr ? text_[0] : '?';
  }

  char second() const {
    std::lock_guard<std::mutex> lock(mutex_);
    return text_ != nullptr ? text_[1] : '?';
  }

  bool is_upper_case() const {
    std::lock_guard<std::mutex> lock(mutex_);
    return text_ != nullptr && text_[0] < 'a';
  }

 private:
  mutable std::mutex mutex_;
  const char* text_ = "label";
};
