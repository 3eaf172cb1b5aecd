// Every access holds the lock, so there is no data race. Yet two withdrawals can overdraw the account.
#pragma once

#include <mutex>

class Account {
 public:
  void deposit(unsigned amount) {
    const std::lock_guard<std::mutex> lock(mutex_);
    balance_ += amount;
  }

  bool withdraw(unsigned amount) {
    if (balance() < amount) return false;
    const std::lock_guard<std::mutex> lock(mutex_);
    balance_ -= amount;
    return true;
  }

  long balance() const {
    const std::lock_guard<std::mutex> lock(mutex_);
    return balance_;
  }

 private:
  mutable std::mutex mutex_;
  long balance_ = 0;
};
