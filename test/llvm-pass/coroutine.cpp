// A coroutine may resume at another depth, so it does not keep its shadow frame in its own frame.
// RUN: %ir -std=c++20 %s | FileCheck %s
#include <coroutine>

struct Task {
  struct promise_type {
    Task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};

extern "C" void after();

// CHECK-LABEL: define {{.*}} @_Z4taskv.resume(
// CHECK: [[FRAME:%[0-9]+]] = load ptr, ptr @__heddle_frame
// CHECK: [[NEXT:%[0-9]+]] = getelementptr i32, ptr [[FRAME]], i32 1
// CHECK-NEXT: store volatile ptr [[NEXT]], ptr @__heddle_frame
// CHECK-NEXT: invoke void @after()
Task task() {
  co_await std::suspend_always();
  after();
}
