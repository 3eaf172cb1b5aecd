// Two lost updates that have nothing in common but a racy counter, and two waits on one condition variable
// that each miss a wake-up.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

class Ledger {
 public:
  int credit() {
    const int before = credits_;
    count_call();
    credits_ = before + 1;
    return before;
  }

  int debit() {
    const int before = debits_;
    count_call();
    debits_ = before + 1;
    return before;
  }

 private:
  void count_call() { ++calls_; }

  std::atomic<int> credits_{0};
  std::atomic<int> debits_{0};
  int calls_ = 0;
};

class Porch {
 public:
  void open() {
    const std::lock_guard<std::mutex> lock(mutex_);
    open_ = true;
    changed_.notify_all();
  }

  void enter() {
    if (!open_) await();
  }

  void deliver() {
    if (!open_) await();
  }

 private:
  void await() {
    std::unique_lock<std::mutex> lock(mutex_);
    do {
      changed_.wait(lock);
    } while (!open_);
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> open_{false};
};
