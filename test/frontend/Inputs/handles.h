// Correct classes that hand something out, or call back. With -DFAULT, each has one fault.
#pragma once

#include <atomic>
#include <cassert>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

struct Listener {
  virtual ~Listener() = default;
  virtual void heard(int value) = 0;
};

class Bus {
 public:
  using SubscriptionId = unsigned;

  SubscriptionId subscribe(std::function<void(int)> handler) {
    std::lock_guard<std::mutex> lock(mutex_);
    handlers_[++last_] = std::move(handler);
    return last_;
  }
  void attach(Listener& listener) {
    subscribe([&listener](int value) { listener.heard(value); });
  }
  void unsubscribe(SubscriptionId id) {
    std::lock_guard<std::mutex> lock(mutex_);
    assert(handlers_.count(id) == 1);
    handlers_.erase(id);
  }
  void publish(int value) {
#ifdef FAULT  // Only the handlers see the wrong value.
    current_ = value;
    value = current_;
#endif
    std::lock_guard<std::mutex> lock(mutex_);
    for (auto& entry : handlers_) entry.second(value);
  }

 private:
  std::mutex mutex_;
  std::map<SubscriptionId, std::function<void(int)>> handlers_;
  SubscriptionId last_ = 0;
#ifdef FAULT
  std::atomic<int> current_{0};
#endif
};

class Pool {
 public:
  class Lease {
   public:
    explicit Lease(Pool* pool) : pool_(pool) {}
    Lease(Lease&& other) noexcept : pool_(other.pool_) { other.pool_ = nullptr; }
    ~Lease() {
#ifdef FAULT
      if (pool_) pool_->out_ = pool_->out_ - 1;
#else
      if (pool_) --pool_->out_;
#endif
    }

   private:
    Pool* pool_;
  };

  static std::shared_ptr<Pool> create() { return std::shared_ptr<Pool>(new Pool); }
  Lease acquire() {
    ++out_;
    return Lease(this);
  }
  int out() const { return out_; }

 private:
  Pool() = default;
  std::atomic<int> out_{0};
};

class Runner {
 public:
  template <class F>
  auto submit(F task) -> std::future<decltype(task())> {
    std::packaged_task<decltype(task())()> packaged(std::move(task));
    std::lock_guard<std::mutex> lock(mutex_);
    packaged();
    return packaged.get_future();
  }

 private:
  std::mutex mutex_;
};

class Spinlock {
 public:
  void lock() {
    while (!try_lock()) {
    }
  }
  bool try_lock() {
#ifdef FAULT
    if (held_) return false;
    return held_ = true;
#else
    return !held_.exchange(true);
#endif
  }
  void unlock() { held_ = false; }

 private:
  std::atomic<bool> held_{false};
};

// Its name does not say that it is a lock, and nor does the body of its try.
class Turnstile {
 public:
  void lock() {
    while (!tryLock()) {
    }
  }
  bool tryLock() { return !held_.exchange(true); }
  void unlock() { held_ = false; }

 private:
  std::atomic<bool> held_{false};
};

class Registry {
 public:
  static Registry& instance() {
#ifdef FAULT
    static std::atomic<Registry*> only{nullptr};
    if (!only) only = new Registry;
    return *only;
#else
    static Registry only;
    return only;
#endif
  }
  int next() { return ++count_; }

 private:
  Registry() = default;
  std::atomic<int> count_{0};
};
