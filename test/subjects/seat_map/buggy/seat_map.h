#pragma once

#include <mutex>
#include <set>

class SeatMap {
 public:
  // False if the seat is taken.
  bool book(int seat) {
    if (is_taken(seat)) return false;
    std::lock_guard<std::mutex> lock(mutex_);
    taken_.insert(seat);
    return true;
  }

  bool cancel(int seat) {
    std::lock_guard<std::mutex> lock(mutex_);
    return taken_.erase(seat) > 0;
  }

  bool is_taken(int seat) const {
    std::lock_guard<std::mutex> lock(mutex_);
    return taken_.count(seat) > 0;
  }

  int booked() const {
    std::lock_guard<std::mutex> lock(mutex_);
    return static_cast<int>(taken_.size());
  }

 private:
  mutable std::mutex mutex_;
  std::set<int> taken_;
};
