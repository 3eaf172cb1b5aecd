// Each fault needs a stale load or an early store, and has a twin with the orders that it lacks.
// RUN: %heddle_cc -O1 %s -o %t && %verdicts
// RUN: for name in buffering acq_rel_fences updates one_side passing failed_exchange crossing readers overtaking; do finds assertion $name; quiet $name --memory-model sc; done
// RUN: for name in sequential fences assembly locked sync_builtin membarrier released kept_apart sequential_readers plain_reset not_overtaking polled protected slept polling; do quiet $name; done
//
// Store buffers let only a load go ahead of a store.
// RUN: for name in buffering acq_rel_fences one_side; do finds assertion $name --memory-model x86; done
// RUN: for name in updates passing failed_exchange crossing readers; do quiet $name --memory-model x86; done
//
// RUN: quiet racing --ignore data-race
//
// RUN: explains buffering | FileCheck %s --check-prefix=X86
// X86: missed store {{[xy]}} ← 1 (relaxed)
// X86: stale load {{[xy]}} → 0 (relaxed)
// X86-NOT: stale load
// X86: x86 can show this too.
// RUN: explains crossing | FileCheck %s --check-prefix=EARLY
// EARLY: overtaken store
// EARLY: early store
// EARLY: This takes a weaker processor than x86
//
// The summary says what a search that finished has covered.
// RUN: quiet fences | FileCheck %s --check-prefix=WHOLE
// WHOLE: Every schedule was covered. Atomics followed the C++ memory model.
// RUN: quiet hidden | FileCheck %s --check-prefix=PART
// RUN: grep '"exhaustive_under": "sc"' report.json
// PART: Some stale loads were left out of
// PART: Every schedule was covered. Atomics followed the C++ memory model, but only
#include <linux/membarrier.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "Inputs/cases.h"

#define LOAD(atomic) atomic_load_explicit(&(atomic), memory_order_relaxed)
#define STORE(atomic, value) atomic_store_explicit(&(atomic), value, memory_order_relaxed)

atomic_int x, y;
int saw_x, saw_y;
memory_order order = memory_order_relaxed;

void nothing(void) {}
void fence(void) { atomic_thread_fence(memory_order_seq_cst); }
void weak_fence(void) { atomic_thread_fence(memory_order_acq_rel); }
void mfence(void) { __asm__ volatile("mfence" ::: "memory"); }
void locked(void) { __asm__ volatile("lock; addl $0, (%%rsp)" ::: "memory", "cc"); }
void membarrier(void) { syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0); }
// Some libraries use this in its place.
void* page;
void protect(void) { mprotect(page, 4096, PROT_NONE); }
atomic_int own[2];
void update_first(void) { atomic_fetch_add(&own[0], 1); }
void update_second(void) { atomic_fetch_add(&own[1], 1); }
int legacy[2];
void sync_first(void) { __sync_fetch_and_add(&legacy[0], 1); }
void sync_second(void) { __sync_bool_compare_and_swap(&legacy[1], 0, 1); }
void (*first_barrier)(void), (*second_barrier)(void);

void x_then_y(void) { atomic_store_explicit(&x, 1, order), first_barrier(), saw_y = atomic_load_explicit(&y, order); }
void y_then_x(void) { atomic_store_explicit(&y, 1, order), second_barrier(), saw_x = atomic_load_explicit(&x, order); }
void buffer(void (*first)(void), void (*second)(void)) {
  first_barrier = first, second_barrier = second;
  both(x_then_y, y_then_x);
  assert(saw_x || saw_y);
}

int synchronises;
void publish(void) { STORE(x, 1), atomic_store_explicit(&y, 1, memory_order_release); }
void consume(void) {
  if (atomic_load_explicit(&y, synchronises ? memory_order_acquire : memory_order_relaxed)) assert(LOAD(x));
}
void claim(void) {
  int expected = 0;
  if (LOAD(y)) assert(!atomic_compare_exchange_strong(&y, &expected, 2));
  expected = 0;
  if (!atomic_compare_exchange_strong_explicit(&y, &expected, 0, memory_order_acquire, memory_order_relaxed)) assert(LOAD(x));
}
void sleep_then_consume(void) {
  if (LOAD(y)) usleep(1000), assert(LOAD(x));
}
// A relaxed load does not put the seq_cst load after it behind the seq_cst update.
void announce(void) { atomic_fetch_add(&x, 1), atomic_store_explicit(&y, 1, order); }
void look_back(void) {
  if (atomic_load_explicit(&y, order)) assert(x);
}
volatile int legacy_flag;
void publish_plainly(void) { x = 1, legacy_flag = 1; }
void consume_plainly(void) {
  if (legacy_flag) assert(LOAD(x));
}
int ends[2];
void set_then_write(void) { STORE(x, 1), write(ends[1], "", 1); }
void poll_then_look(void) { poll(&(struct pollfd){ends[0], POLLIN}, 1, -1), assert(LOAD(x)); }
void barrier_then_look(void) { sync_first(), saw_x = LOAD(x); }
void poll_both(void) {
  while (!LOAD(y) || !LOAD(x)) {}
}

void cross_one_way(void) { STORE(x, 1), first_barrier(), STORE(y, 2); }
void cross_other_way(void) { STORE(y, 1), first_barrier(), STORE(x, 2); }
void cross(void (*barrier)(void)) {
  first_barrier = barrier;
  both(cross_one_way, cross_other_way);
  assert(x == 2 || y == 2);
}

void set_x(void) { STORE(x, 1); }
void set_y(void) { STORE(y, 1); }
void x_first(void) { saw_x = atomic_load_explicit(&x, order) && !atomic_load_explicit(&y, order); }
void y_first(void) { saw_y = atomic_load_explicit(&y, order) && !atomic_load_explicit(&x, order); }
void read_apart(memory_order loads) {
  order = loads;
  const pthread_t one = start(set_x), two = start(set_y);
  both(x_first, y_first);
  pthread_join(one, NULL), pthread_join(two, NULL);
  assert(!saw_x || !saw_y);
}

// The plain write puts back the value of the last store, so only its being seen keeps the 1 out of reach.
void reset(void) { STORE(x, 1), STORE(x, 0), memset((void*)&x, 0, sizeof x), y = 1; }
void after_reset(void) {
  if (y) assert(LOAD(x) == 0);
}

int main(int argc, char** argv) {
  CASE(buffering) buffer(nothing, nothing);
  CASE(acq_rel_fences) buffer(weak_fence, weak_fence);
  CASE(updates) buffer(update_first, update_second);
  CASE(one_side) buffer(fence, nothing);
  CASE(sequential) order = memory_order_seq_cst, buffer(nothing, nothing);
  CASE(fences) buffer(fence, fence);
  CASE(assembly) buffer(mfence, mfence);
  CASE(locked) buffer(locked, locked);
  CASE(sync_builtin) buffer(sync_first, sync_second);
  CASE(membarrier) buffer(membarrier, nothing);
  CASE(passing) both(publish, consume);
  CASE(released) synchronises = 1, both(publish, consume);
  CASE(failed_exchange) both(publish, claim);
  CASE(overtaking) both(announce, look_back);
  CASE(not_overtaking) order = memory_order_seq_cst, both(announce, look_back);
  CASE(polled) pipe(ends), both(set_then_write, poll_then_look);
  CASE(protected) page = mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), buffer(protect, nothing);
  CASE(racing) both(publish_plainly, consume_plainly);
  CASE(slept) both(publish, sleep_then_consume);
  CASE(hidden) both(set_x, barrier_then_look);
  CASE(polling) both(publish, poll_both);
  CASE(crossing) cross(nothing);
  CASE(kept_apart) cross(fence);
  CASE(readers) read_apart(memory_order_acquire);
  CASE(sequential_readers) read_apart(memory_order_seq_cst);
  CASE(plain_reset) both(reset, after_reset);
}
