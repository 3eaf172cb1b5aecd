// What a thread gets from the machine and from glibc: its stack, its id, its processor, and its end.
// RUN: %heddle_cc -O1 %s -o %t -lm && %verdicts
// RUN: for name in same_id aligned_aba; do finds assertion $name; done
// RUN: for name in per_processor no_membarrier racing_fiber; do finds data-race $name; done
// RUN: for name in live_ids fresh_locals per_thread membarrier given_stack rounding cancel_in_loop cancel_in_lock \
// RUN:   moving_fiber annotated_fiber; do quiet $name; done
// RUN: %t given_stack && %t moving_fiber && HEDDLE_CONTEXT=threads %t fresh_locals
//
// A fiber keeps its own stack of calls, in whichever thread it goes on.
// RUN: explains racing_fiber | FileCheck %s
// CHECK: {{^ *}}step_of_fiber
// CHECK-NEXT: fiber_main
// CHECK-NOT: run_fiber
#define _GNU_SOURCE
#include <fenv.h>
#include <linux/membarrier.h>
#include <sanitizer/tsan_interface.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "Inputs/cases.h"

enum { kStackBytes = 256 << 10 };

int argc, data, counts[64];
char **argv, *stack;
atomic_int flag;
_Thread_local int visits;
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
ucontext_t fiber, outside;
void* named_fiber;

// The dynamic linker calls these before the runtime has started.
int calls_of_helper;
__attribute__((noinline)) int helper(void) { return ++calls_of_helper; }
int one(void) { return 1; }
void* resolve(void) { return helper() ? one : NULL; }
int resolved(void) __attribute__((ifunc("resolve")));
__attribute__((target_clones("avx2", "default"))) int cloned(int value) { return value + 1; }

void nothing(void) {}
void join(pthread_t thread) { pthread_join(thread, NULL); }
void visit(void) { assert(++visits == 1); }
void count_by_processor(void) { ++counts[sched_getcpu()]; }
void count_by_thread(void) { ++counts[gettid() % 64]; }
void check_rounding(void) { assert(fegetround() == FE_DOWNWARD); }

void replace_node(void) {
  void* node = aligned_alloc(128, 128);
  void* volatile old = node;
  free(node);
  void* volatile fresh = aligned_alloc(128, 128);
  assert(fresh != old);
}

void leave_quietly(void) {
  ++data;
  atomic_signal_fence(memory_order_seq_cst);
  atomic_store_explicit(&flag, 1, memory_order_relaxed);
}

void enter_after(void) {
  if (!atomic_load_explicit(&flag, memory_order_relaxed)) return;
  CASE(membarrier) syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0);
  ++data;
}

void* check_stack(void* unused) {
  assert((size_t)((char*)__builtin_frame_address(0) - stack) < kStackBytes);
  getppid();  // A system call, whose signal needs room there.
  return unused;
}

void clean_up(void* unused) { data = 1; }

void stay(void) {
  pthread_cleanup_push(clean_up, NULL);
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  CASE(cancel_in_lock) pthread_mutex_lock(&mutex);
  while (!flag) {}
  pthread_cleanup_pop(0);
}

void cancel_stayer(void) {
  pthread_mutex_lock(&mutex);
  void* result;
  pthread_t thread = start(stay);
  pthread_cancel(thread);
  pthread_mutex_unlock(&mutex);
  pthread_join(thread, &result);
  assert(result == PTHREAD_CANCELED && data == 1);
}

__attribute__((noinline)) void step_of_fiber(void) {
  swapcontext(&fiber, &outside);
  ++data;
}

void fiber_main(void) {
  for (;;) step_of_fiber();
}

__attribute__((noinline)) void run_fiber(void) { swapcontext(&outside, &fiber); }
void count(void) { ++data; }

void make_fiber(void) {
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = kStackBytes};
  makecontext(&fiber, fiber_main, 0);
  join(start(run_fiber));
}

// Only the fiber's annotations order its turns.
void take_turn(void) {
  while (atomic_exchange_explicit(&flag, 1, memory_order_relaxed)) {}
  void* own = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(named_fiber, 0);
  ++data;
  __tsan_switch_to_fiber(own, 0);
  atomic_store_explicit(&flag, 0, memory_order_relaxed);
}

int main(int word_count, char** words) {
  argc = word_count, argv = words;
  assert(resolved() == 1 && cloned(1) == 2);
  stack = aligned_alloc(4096, kStackBytes);
  pthread_t first = start(visit);
  CASE(same_id) join(first), assert(!pthread_equal(first, start(nothing)));
  CASE(live_ids) assert(!pthread_equal(first, start(nothing)));
  CASE(fresh_locals) join(first), join(start(visit)), join(start(visit));
  CASE(aligned_aba) both(replace_node, nothing);
  CASE(per_processor) both(count_by_processor, count_by_processor);
  CASE(per_thread) both(count_by_thread, count_by_thread);
  CASE(no_membarrier) both(leave_quietly, enter_after);
  CASE(membarrier) both(leave_quietly, enter_after);
  CASE(given_stack) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, kStackBytes);
    pthread_create(&first, &attributes, check_stack, NULL);
    join(first);
  }
  CASE(rounding) fesetround(FE_DOWNWARD), both(check_rounding, check_rounding);
  CASE(cancel_in_loop) cancel_stayer();
  CASE(cancel_in_lock) cancel_stayer();
  CASE(moving_fiber) make_fiber(), run_fiber(), join(start(run_fiber)), assert(data == 2);
  CASE(racing_fiber) make_fiber(), both(count, run_fiber);
  CASE(annotated_fiber) named_fiber = __tsan_create_fiber(0), both(take_turn, take_turn);
}
