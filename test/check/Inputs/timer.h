// A correct timer with tasks that repeat. With -DFAULT, it runs a task in place while add() may move it.
#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

class Timer {
 public:
  using Clock = std::chrono::steady_clock;

  ~Timer() {
    {
      std::lock_guard<std::mutex> lock(mutex_);
      done_ = true;
    }
    changed_.notify_one();
    worker_.join();
  }

  void add(Clock::time_point when, std::function<void()> work, Clock::duration period) {
    std::lock_guard<std::mutex> lock(mutex_);
    tasks_.push_back({when, period, std::move(work)});
    changed_.notify_one();
  }

 private:
  struct Task {
    Clock::time_point due;
    Clock::duration period;
    std::function<void()> work;
  };

  void run() {
    std::unique_lock<std::mutex> lock(mutex_);
    while (!done_) {
      const auto next = std::min_element(tasks_.begin(), tasks_.end(),
                                         [](const Task& a, const Task& b) { return a.due < b.due; });
      if (next == tasks_.end() || next->due == Clock::time_point::max()) {
        changed_.wait(lock);
      } else if (const Clock::time_point due = next->due; Clock::now() < due) {
        changed_.wait_until(lock, due);
      } else {
        next->due = next->period.count() > 0 ? due + next->period : Clock::time_point::max();
#ifdef FAULT
        const std::function<void()>& work = next->work;
#else
        const std::function<void()> work = next->work;
#endif
        lock.unlock();
        work();
        lock.lock();
      }
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Task> tasks_;
  bool done_ = false;
  std::thread worker_{[this] { run(); }};
};
