// Synchronisation written as x86-64 assembly or intrinsics is understood; other assembly is left alone.
// RUN: %ir %s | FileCheck %s --implicit-check-not='call {{.*}}@__heddle_{{[^r]}}'

// CHECK-LABEL: @fences(
// CHECK-COUNT-4: call void @__heddle_fence(i32 5, i32 1,
void fences(void) {
  char dummy = 0;
  __asm__ volatile("mfence" ::: "memory");
  __asm__ volatile("lock; addl $0,(%%rsp)" ::: "memory");
  __asm__ volatile("lock; notb %0" : "+m"(dummy) :: "memory");
  __builtin_ia32_mfence();
}

// CHECK-LABEL: @locked(
// CHECK: call void @__heddle_atomic_assembly(ptr %p, i32 4,
// CHECK-NEXT: asm sideeffect "lock; xaddl
// CHECK: call void @__heddle_atomic_assembly(ptr %p, i32 1,
// CHECK-NEXT: asm sideeffect "xchgl
void locked(int* p, int value) {
  __asm__ volatile("lock; xaddl %0, %1" : "+r"(value), "+m"(*p) :: "memory");
  __asm__ volatile("xchgl %0, (%1)" : "+r"(value) : "r"(p) : "memory");
}

// CHECK-LABEL: @spin_hints(
// CHECK-COUNT-3: call void @__heddle_pause(
// CHECK-NOT: asm
void spin_hints(void) {
  __asm__ volatile("pause" ::: "memory");
  __asm__ volatile("rep; nop");
  __builtin_ia32_pause();
}

// CHECK-LABEL: @cycles(
// CHECK-NOT: call {{.*}}rdtsc
// CHECK-COUNT-2: call i64 @__heddle_cycle_counter(
// CHECK-NOT: call {{.*}}rdtsc
unsigned long cycles(void) {
  unsigned low, high;
  __asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
  return low + high + __builtin_ia32_rdtsc();
}

// CHECK-LABEL: @floating_point(
// CHECK: call void @__heddle_write(
// CHECK-COUNT-2: call void @__heddle_floating_point_control(
void floating_point(unsigned short word) {
  __builtin_ia32_ldmxcsr(0x1f80);
  __asm__ volatile("fldcw %0" :: "m"(word));
}

// CHECK-LABEL: @other_assembly(
void other_assembly(int* p, int value) {
  __asm__ volatile("" : "+m"(*p) :: "memory");
  __asm__ volatile("bswap %0" : "+r"(value));
  __asm__ volatile("xchgb %h0, %b0" : "+Q"(value));
}
