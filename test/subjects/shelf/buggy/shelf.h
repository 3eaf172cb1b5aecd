#pragma once

#include <mutex>
#include <utility>

class Shelf {
 public:
  void stock(int items) {
    std::lock_guard<std::mutex> lock(mutex_);
    items_ = items;
  }

  int items() const {
    std::lock_guard<std::mutex> lock(mutex_);
    return items_;
  }

  void swap(Shelf& other) {
    if (&other == this) return;
    std::lock_guard<std::mutex> ours(mutex_);
    std::lock_guard<std::mutex> theirs(other.mutex_);
    std::swap(items_, other.items_);
  }

 private:
  mutable std::mutex mutex_;
  int items_ = 0;
};
