// What the C++ libraries order inside their shared objects, and no more than that.
// RUN: %heddle_cxx -std=c++20 %s -o %t && %verdicts
// RUN: for name in two_exceptions two_facets pool resumed_twice polled; do finds data-race $name; done
// RUN: for name in promised nested copied at_exit facet weak locked_pool handed_over atomic_pointer; do quiet $name; done
// RUN: %heddle_cxx -std=c++20 -stdlib=libc++ %s -o %t
// RUN: for name in two_exceptions two_facets pool; do finds data-race $name; done
// RUN: for name in promised nested copied at_exit facet weak locked_pool void_future; do quiet $name; done
#include <coroutine>
#include <future>
#include <locale>
#include <memory>
#include <memory_resource>
#include <sstream>

#include "Inputs/cases.h"

int endings;

struct Fault {
  int code = 1;
  ~Fault() { code = 0; }
};

struct CountedFault {
  ~CountedFault() { ++endings; }
};

struct Commas : std::numpunct<char> {
  char mark = ',';
  bool is_counted = false;
  ~Commas() override { is_counted ? ++endings : mark = 0; }
  char do_decimal_point() const override { return mark; }
};

struct Steps {
  struct promise_type {
    Steps get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};

Steps three_steps() {
  for (int step = 0; step < 3; ++step) co_await std::suspend_always();
}

// Each thread destroys its own function, and so drops what that owns.
void together(auto one, auto other) {
  std::thread first(std::move(one)), second(std::move(other));
  first.join();
  second.join();
}

void twice(auto work) { together(work, std::move(work)); }

void examine(auto raise) {
  try {
    raise();
  } catch (const Fault& fault) {
    assert(fault.code == 1);
  } catch (const std::nested_exception& outer) {
    try {
      outer.rethrow_nested();
    } catch (const Fault& fault) {
      assert(fault.code == 1);
    }
  } catch (const CountedFault&) {
  }
}

void share(std::exception_ptr error) {
  auto work = [error = std::move(error)] { examine([&] { std::rethrow_exception(error); }); };
  error = nullptr;
  auto copy = work;
  together(std::move(work), std::move(copy));
}

std::exception_ptr nested_fault() try {
  try {
    throw Fault();
  } catch (...) {
    std::throw_with_nested(std::exception());
  }
} catch (...) {
  return std::current_exception();
}

auto printer(const std::locale& locale) {
  auto stream = std::make_unique<std::ostringstream>();
  stream->imbue(locale);
  return [stream = std::move(stream)] { assert(std::use_facet<std::numpunct<char>>(stream->getloc()).decimal_point()); };
}

void drop_counted_facet() {
  auto* facet = new Commas;
  facet->is_counted = true;
  const std::locale locale(std::locale::classic(), facet);
}

int main(int argc, char** argv) {
  CASE(two_exceptions) twice([] { examine([] { throw CountedFault(); }); });
  CASE(copied) share(std::make_exception_ptr(Fault()));
  CASE(nested) share(nested_fault());
  CASE(promised) {
    std::promise<int> promise;
    auto read = [future = promise.get_future()]() mutable { examine([&] { future.get(); }); };
    together([promise = std::move(promise)]() mutable { promise.set_exception(std::make_exception_ptr(Fault())); },
             std::move(read));
  }
  CASE(at_exit) {
    std::promise<int> promise;
    auto read = [future = promise.get_future()]() mutable { assert(future.get() == 1 && endings == 1); };
    together([promise = std::move(promise)]() mutable { promise.set_value_at_thread_exit(1), ++endings; }, std::move(read));
  }
  CASE(void_future) std::async(std::launch::async, [] { ++endings; }).get(), ++endings;
  CASE(two_facets) twice(&drop_counted_facet);
  CASE(facet) {
    std::locale locale(std::locale::classic(), new Commas);
    auto one = printer(locale), other = printer(locale);
    locale = std::locale::classic();
    together(std::move(one), std::move(other));
  }
  CASE(weak) {
    auto owner = std::make_shared<Fault>();
    auto look = [weak = std::weak_ptr(owner)] { weak.lock(); };
    together(std::move(look), [owner = std::move(owner)] {});
  }

  std::pmr::unsynchronized_pool_resource pool;
  std::pmr::synchronized_pool_resource locked_pool;
  CASE(pool) twice([&] { pool.deallocate(pool.allocate(8), 8); });
  CASE(locked_pool) twice([&] { locked_pool.deallocate(locked_pool.allocate(8), 8); });

  const std::coroutine_handle<> steps = three_steps().handle;
  std::mutex mutex;
  CASE(resumed_twice) twice([&] { steps.resume(); });
  CASE(polled) together([&] { steps.resume(); }, [&] { endings = steps.done(); });
  CASE(handed_over) twice([&] { std::lock_guard<std::mutex>{mutex}, steps.resume(); });
#ifdef __cpp_lib_atomic_shared_ptr
  std::atomic current(std::make_shared<int>(1));
  CASE(atomic_pointer) together([&] { current = std::make_shared<int>(2); }, [&] { assert(*current.load() > 0); });
#endif
}
