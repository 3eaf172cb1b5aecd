// Correct classes whose results change with the clock. With -DFAULT, Bucket gives one token out twice.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

using Clock = std::chrono::steady_clock;

class Bucket {
 public:
  bool take() {
    std::unique_lock<std::mutex> lock(mutex_);
    if (refill() < 1) return false;
#ifdef FAULT
    lock.unlock();
    lock.lock();
#endif
    tokens_ -= 1;
    return true;
  }
  double available() {
#ifdef SLOWER
    static_cast<void>(Clock::now());
#endif
    std::lock_guard<std::mutex> lock(mutex_);
    return refill();
  }

 private:
  double refill() {
    const Clock::time_point now = Clock::now();
    tokens_ = std::min(1.0, tokens_ + std::chrono::duration<double>(now - last_).count());
    last_ = now;
    return tokens_;
  }

  std::mutex mutex_;
  double tokens_ = 1;
  Clock::time_point last_ = Clock::now();
};

// A time-out in one call lets the entry of another expire.
class Leases {
 public:
  void grant(int key, std::chrono::milliseconds length) {
    std::lock_guard<std::mutex> lock(mutex_);
    ends_[key] = Clock::now() + length;
  }
  bool holds(int key) {
    std::lock_guard<std::mutex> lock(mutex_);
    return ends_.count(key) > 0 && Clock::now() < ends_[key];
  }
  bool await(int key, std::chrono::milliseconds timeout) {
    std::unique_lock<std::mutex> lock(mutex_);
    return never_.wait_for(lock, timeout, [&] { return ends_.count(key) > 0; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable never_;
  std::map<int, Clock::time_point> ends_;
};

class Heartbeat {
 public:
  ~Heartbeat() {
    done_ = true;
    worker_.join();
  }
  int beats() const { return beats_; }

 private:
  std::atomic<bool> done_{false};
  std::atomic<int> beats_{0};
  std::thread worker_{[this] {
    for (; !done_; ++beats_) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }};
};
