// What a test can ask of Heddle. Nothing here is needed to use it.
//
// The header stands alone and needs C++11. Built by any other compiler, explore runs its body once, order and
// point work on real threads, and the rest does nothing.
#pragma once

#include <cstddef>
#include <type_traits>

#ifdef __HEDDLE__
extern "C" {
int __heddle_explore(int (*body)(void*), void* context, unsigned long executions, unsigned long seed);
void __heddle_name_thread(const char* name);
void __heddle_benign_race(const volatile void* start, std::size_t size);
void __heddle_order(const char* first, const char* then);
void __heddle_point(const char* name);
}
#else
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <vector>
#endif

namespace heddle {
namespace detail {

template <class Body>
int passes(Body& body, std::true_type /*returns_void*/) {
  body();
  return 1;
}

template <class Body>
int passes(Body& body, std::false_type /*returns_void*/) {
  return body() ? 1 : 0;
}

template <class Body>
int call_body(void* context) {
  Body& body = *static_cast<Body*>(context);
  return passes(body, std::is_void<decltype(body())>());
}

#ifndef __HEDDLE__
struct PinnedOrders {
  struct Pending {
    std::string first;
    std::string then;
  };

  std::mutex mutex;
  std::condition_variable changed;
  std::vector<Pending> pending;

  static PinnedOrders& instance() {
    static PinnedOrders orders;
    return orders;
  }

  void drop(std::string Pending::* side, const char* name) {
    for (auto order = pending.begin(); order != pending.end();) {
      order = (*order).*side == name ? pending.erase(order) : order + 1;
    }
  }

  void pass(const char* name) {
    std::unique_lock<std::mutex> lock(mutex);
    changed.wait_for(lock, std::chrono::seconds(1), [&] {
      for (const Pending& order : pending) {
        if (order.then == name) return false;
      }
      return true;
    });
    drop(&Pending::then, name);
    drop(&Pending::first, name);
    changed.notify_all();
  }
};
#endif

}  // namespace detail

// Searches the schedules of `body`, and then runs it once in this process: in a failing schedule if there is
// one. A failure is a crash, an assertion, a deadlock, a data race, or a body that returns false. Returns
// whether all is well. Call it from the main thread while no other runs. Under `heddle run` it only calls
// `body`, since the whole program is being searched.
template <class Body>
bool explore(Body body, unsigned long executions = 10000, unsigned long seed = 1) {
#ifdef __HEDDLE__
  return __heddle_explore(detail::call_body<Body>, &body, executions, seed) != 0;
#else
  static_cast<void>(executions + seed);
  return detail::call_body<Body>(&body) != 0;
#endif
}

// How reports call the running thread. The first 31 bytes are kept.
inline void name_thread(const char* name) {
#ifdef __HEDDLE__
  __heddle_name_thread(name);
#else
  static_cast<void>(name);
#endif
}

// Races on these bytes are not reported. What they break still is.
inline void benign_race(const volatile void* start, std::size_t size) {
#ifdef __HEDDLE__
  __heddle_benign_race(start, size);
#else
  static_cast<void>(start);
  static_cast<void>(size);
#endif
}

template <class Object>
void benign_race(const Object& object) {
  benign_race(&object, sizeof(Object));
}

// The next thread to reach the point `then` waits there until one has passed the point `first`. If the code
// makes that impossible, as a fix usually does, it goes on. The wait does not hide a data race.
inline void order(const char* first, const char* then) {
#ifdef __HEDDLE__
  __heddle_order(first, then);
#else
  detail::PinnedOrders& orders = detail::PinnedOrders::instance();
  const std::lock_guard<std::mutex> lock(orders.mutex);
  orders.pending.push_back({first, then});
#endif
}

// A named place in a test, or in a callback that the code under test calls.
inline void point(const char* name) {
#ifdef __HEDDLE__
  __heddle_point(name);
#else
  detail::PinnedOrders::instance().pass(name);
#endif
}

}  // namespace heddle
