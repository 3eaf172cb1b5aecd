// no_sanitize("thread") marks a function's sites; it does not remove them.
// RUN: %ir %s | %sites | FileCheck %s
int a, b, c, d, e;

namespace lib {
// CHECK-DAG: write 'a' flags=1 at
__attribute__((no_sanitize("thread"))) void plain() { a = 1; }

template <class T>
struct Box {
  // CHECK-DAG: write 'b' flags=1 at
  __attribute__((no_sanitize_thread)) void method() { b = 1; }
};
}  // namespace lib

// CHECK-DAG: write 'c' at
__attribute__((no_sanitize("address"))) void other_sanitizer() { c = 1; }

// CHECK-DAG: write 'd' at
inline void called_by_exempt_code() { d = 1; }
__attribute__((disable_sanitizer_instrumentation)) void exempt() { called_by_exempt_code(); }

void use() {
  lib::Box<int>().method();
  // CHECK-DAG: write 'e' flags=1 at
  []() __attribute__((no_sanitize("thread"))) { e = 1; }();
}
