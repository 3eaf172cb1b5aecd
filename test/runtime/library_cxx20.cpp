// The C++20 library orders what it promises to, also where it counts references in code that no pass sees.
// RUN: %heddle_cxx -std=c++20 -O1 %s -o %t && %verdicts
// RUN: for name in future latch semaphore wait stop once shared; do EXECUTIONS=500 quiet $name; done
// RUN: EXECUTIONS=5000 quiet relaxed_notify
// RUN: finds data-race early_latch
// RUN: finds deadlock unnotified
#include <atomic>
#include <barrier>
#include <condition_variable>
#include <future>
#include <latch>
#include <semaphore>
#include <thread>

#include "Inputs/cases.h"

int data;

struct Failure {
  int code = 5;
  ~Failure() { code = 0; }
};

void hand_over(auto give, auto take) {
  std::jthread giver([&] {
    data = 1;
    give();
  });
  take();
  assert(data == 1);
}

struct Lazy {
  Lazy() {
    if (++data == 1) throw Failure();
  }
};

void use_lazy() {
  try {
    static Lazy lazy;
    assert(data == 2);
  } catch (const Failure&) {
  }
}

int main(int argc, char** argv) {
  std::latch latch(1);
  std::barrier barrier(2);
  std::binary_semaphore semaphore(0);
  std::atomic<int> flag = 0;
  CASE(future) {
    std::shared_future<int> result = std::async(std::launch::async, []() -> int { throw Failure(); });
    const auto look = [result] {
      try {
        result.get();
        assert(false);
      } catch (const Failure& failure) {
        assert(failure.code == 5);
      }
    };
    std::jthread one(look), two(look);
  }
  CASE(latch) hand_over([&] { latch.count_down(), barrier.arrive_and_wait(); }, [&] { latch.wait(), barrier.arrive_and_wait(); });
  CASE(early_latch) hand_over([&] { latch.count_down(), data = 1; }, [&] { latch.wait(); });
  CASE(semaphore) hand_over([&] { semaphore.release(); }, [&] { semaphore.acquire(); });
  // The library looks for waiters with a load that the standard would let be stale.
  CASE(relaxed_notify) {
    std::atomic<int> asked = 0, answer = 0;
    std::jthread waiter([&] { answer.wait(0), asked.store(2, std::memory_order_relaxed); });
    std::jthread asker([&] { asked.store(1, std::memory_order_relaxed); });
    static_cast<void>(asked.load(std::memory_order_relaxed));
    answer.store(1, std::memory_order_release);
    answer.notify_one();
  }
  CASE(wait) hand_over([&] { flag = 1, flag.notify_one(); }, [&] { flag.wait(0); });
  CASE(unnotified) hand_over([&] { flag = 1; }, [&] { flag.wait(0); });
  CASE(stop) {
    std::mutex mutex;
    std::condition_variable_any changed;
    std::jthread waiter([&](std::stop_token stop) {
      std::unique_lock lock(mutex);
      changed.wait(lock, stop, [] { return false; });
    });
  }
  CASE(once) both(use_lazy, use_lazy);
  CASE(shared) {
    auto pair = std::make_shared<std::pair<Failure, Failure>>();
    std::jthread one([pair] { ++pair->first.code; }), two([own = std::move(pair)] { ++own->second.code; });
  }
}
