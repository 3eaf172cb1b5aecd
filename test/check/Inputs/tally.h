// A counter with one weakness in each method, for the contracts that excuse them.
#pragma once

#include <atomic>
#include <mutex>

class Tally {
 public:
  void add() {
    std::lock_guard<std::mutex> lock(mutex_);
    halves_[0] += step_;
    halves_[1] += step_;
  }

  // Gives up while another call runs.
  bool try_add() {
    const std::unique_lock<std::mutex> lock(mutex_, std::try_to_lock);
    if (!lock) return false;
    halves_[0] += step_;
    halves_[1] += step_;
    return true;
  }

  // May see half of an add.
  int estimate() const { return halves_[0] + halves_[1]; }

  int total() const {
    std::lock_guard<std::mutex> lock(mutex_);
    return halves_[0] + halves_[1];
  }

  void set_double_steps() { step_ = 2; }

 private:
  mutable std::mutex mutex_;
  std::atomic<int> halves_[2] = {};
  int step_ = 1;
};

// What Tally would be if each add counted once.
class SingleTally {
 public:
  void add() { ++total_; }
  int total() const { return total_; }

 private:
  int total_ = 0;
};
