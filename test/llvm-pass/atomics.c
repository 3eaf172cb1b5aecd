// Atomic operations are replaced by hooks that are told the size and the orders.
// RUN: %ir -Wno-atomic-alignment %s | FileCheck %s --implicit-check-not=atomicrmw --implicit-check-not='= cmpxchg' \
// RUN:   --implicit-check-not='load atomic' --implicit-check-not='store atomic' --implicit-check-not='call {{.*}}@__atomic'
struct Triple { long a, b, c; };

// CHECK-LABEL: @narrow(
// CHECK: @__heddle_announce(ptr %p,
// CHECK-NEXT: @__heddle_atomic_load(ptr %p, i32 2, i32 2,
// CHECK: @__heddle_atomic_store(ptr %p, i32 2, i64 65535, i32 3,
// CHECK: @__heddle_atomic_update(ptr %p, i32 2, i32 2, i64 7, i32 0,
// CHECK: @__heddle_atomic_compare_exchange(ptr %p, i32 2, i64 %{{.*}}, i64 9, i32 [[#0x10204]],
// CHECK: @__heddle_fence(i32 5, i32 1,
// CHECK: @__heddle_fence(i32 2, i32 0,
void narrow(short* p) {
  short seen = __atomic_load_n(p, __ATOMIC_ACQUIRE);
  __atomic_store_n(p, -1, __ATOMIC_RELEASE);
  __atomic_fetch_sub(p, 7, __ATOMIC_RELAXED);
  __atomic_compare_exchange_n(p, &seen, 9, 1, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  __atomic_signal_fence(__ATOMIC_ACQUIRE);
}

static long load(long* p, int order) { return __atomic_load_n(p, order); }

// CHECK-LABEL: @order_passed_down(
// CHECK: @__heddle_atomic_load(ptr %p, i32 8, i32 2,
// CHECK-NOT: @__heddle_atomic_load
long order_passed_down(long* p) { return load(p, __ATOMIC_ACQUIRE); }

// CHECK-LABEL: @floating(
// CHECK: @__heddle_atomic_load(ptr %p, i32 4, i32 0,
// CHECK: fadd float
// CHECK: @__heddle_atomic_compare_exchange(ptr %p, i32 4, {{.*}}, i32 5, i32 %
float floating(float* p) { return __atomic_fetch_add(p, 1.5f, __ATOMIC_SEQ_CST); }

// CHECK-LABEL: @wide(
// CHECK: @__heddle_atomic_exchange_wide(i64 16, ptr %p,
// CHECK: add i128
// CHECK: @__heddle_atomic_compare_exchange_wide(i64 16, ptr %p,
// CHECK: @__heddle_atomic_load_wide(i64 24, ptr %triple, ptr %{{.*}}, i32 2,
// CHECK: @__heddle_atomic_store_wide(i64 24, ptr %triple, ptr %{{.*}}, i32 3,
// CHECK: @__heddle_atomic_compare_exchange_wide(i64 24, ptr %triple,
void wide(__int128* p, struct Triple* triple) {
  struct Triple value;
  __atomic_exchange_n(p, 1, __ATOMIC_SEQ_CST);
  __atomic_fetch_add(p, 1, __ATOMIC_SEQ_CST);
  __atomic_load(triple, &value, __ATOMIC_ACQUIRE);
  __atomic_store(triple, &value, __ATOMIC_RELEASE);
  __atomic_compare_exchange(triple, &value, &value, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}
