// Plain accesses are hooked unless no other thread can see the memory.
// RUN: %ir -O0 %s | FileCheck %s --implicit-check-not='call void @__heddle_'
// RUN: %ir -O3 %s | FileCheck %s --implicit-check-not='call void @__heddle_'
typedef int Vector __attribute__((vector_size(16)));
struct Triple { long a, b, c; };
void keep(int*);
extern const int kTable[8];

// CHECK-LABEL: @increment(
// CHECK: call void @__heddle_read(ptr {{.*}}%p, i32 2,
// CHECK: call void @__heddle_write(ptr {{.*}}%p, i32 2,
void increment(short* p) { ++*p; }

// The optimiser must not merge the two loads, or this bug would vanish.
// CHECK-LABEL: @check_then_use(
// CHECK: call void @__heddle_read(ptr {{.*}}%p, i32 8,
// CHECK: load ptr, ptr %p
// CHECK: call void @__heddle_read(ptr {{.*}}%p, i32 8,
// CHECK: load ptr, ptr %p
// CHECK: call void @__heddle_read(ptr {{.*}}, i32 4,
int check_then_use(int** p) { return *p ? **p : 0; }

// CHECK-LABEL: @blocks(
// CHECK: call void @__heddle_write_range(ptr {{.*}}%v, i64 16,
// CHECK: call void @__heddle_read_range(ptr {{.*}}%from, i64 24,
// CHECK: call void @__heddle_write_range(ptr {{.*}}%to, i64 24,
// CHECK: call void @__heddle_write_range(ptr {{.*}}%to, i64 %size,
void blocks(Vector* v, struct Triple* to, struct Triple* from, unsigned long size) {
  *v = (Vector){1, 2, 3, 4};
  *to = *from;
  __builtin_memset(to, 0, size);
}

static void set(int* p) { *p = 1; }

// CHECK-LABEL: @constants_and_own_stack(
int constants_and_own_stack(int index) {
  int slots[8] = {0};
  set(&slots[index]);
  return slots[2] + kTable[index];
}

// One element's address lets all of them escape.
// CHECK-LABEL: @escaping_stack(
// CHECK: call void @__heddle_call(ptr {{.*}}@keep,
// CHECK: call void @__heddle_write(
// CHECK: call void @__heddle_end_variable(ptr {{.*}}%slots, i64 8,
void escaping_stack(void) {
  int slots[2];
  keep(&slots[0]);
  slots[1] = 1;
}

// CHECK-LABEL: @left_alone(
// CHECK-NOT: __heddle_frame
// CHECK: ret void
__attribute__((disable_sanitizer_instrumentation)) void left_alone(int* p) { keep(p); *p = 1; }
