// ThreadSanitizer's annotations are honoured.
// RUN: %heddle_cc -O1 %s -o %t && %verdicts
// RUN: for name in bare failed_try two_readers external relaxed_functions at_exit; do finds data-race $name; done
// RUN: finds misuse two_holders
// RUN: finds misuse early_holder
// RUN: for name in edges dynamic benign ignored mutex one_reader functions; do quiet $name; done
#include <sanitizer/tsan_interface.h>
#include <sanitizer/tsan_interface_atomic.h>
#include <stdatomic.h>

#include "Inputs/cases.h"

void AnnotateHappensBefore(const char*, int, const volatile void*);
void AnnotateHappensAfter(const char*, int, const volatile void*);
void AnnotateBenignRaceSized(const char*, int, const volatile void*, size_t, const char*);
void AnnotateIgnoreWritesBegin(const char*, int);
void AnnotateIgnoreWritesEnd(const char*, int);

int argc, data;
char** argv;
atomic_int lock;

// Relaxed, so that only the annotations order anything.
void add(void) {
  CASE(mutex) __tsan_mutex_pre_lock(&lock, 0);
  while (atomic_exchange_explicit(&lock, 1, memory_order_relaxed)) {}
  CASE(mutex) __tsan_mutex_post_lock(&lock, 0, 0);
  CASE(edges) __tsan_acquire(&lock);
  CASE(dynamic) AnnotateHappensAfter("", 0, &lock);
  CASE(ignored) AnnotateIgnoreWritesBegin("", 0);
  ++data;
  CASE(ignored) AnnotateIgnoreWritesEnd("", 0);
  CASE(dynamic) AnnotateHappensBefore("", 0, &lock);
  CASE(edges) __tsan_release(&lock);
  CASE(mutex) __tsan_mutex_pre_unlock(&lock, 0);
  atomic_store_explicit(&lock, 0, memory_order_relaxed);
  CASE(mutex) __tsan_mutex_post_unlock(&lock, 0);
}

// The atomic inside the lock would order the two accesses, but a try that fails orders nothing.
void hold(void) {
  ++data;
  __tsan_mutex_pre_lock(&lock, 0), lock = 1, __tsan_mutex_post_lock(&lock, 0, 0);
}

void try_in_vain(void) {
  __tsan_mutex_pre_lock(&lock, __tsan_mutex_try_lock);
  const int is_held = lock;
  __tsan_mutex_post_lock(&lock, __tsan_mutex_try_lock | __tsan_mutex_try_lock_failed, 0);
  if (is_held) ++data;
}

void add_under(unsigned flags) {
  __tsan_mutex_pre_lock(&lock, flags);
  while (atomic_exchange(&lock, 1)) {}
  __tsan_mutex_post_lock(&lock, flags, 0);
  ++data;
  __tsan_mutex_pre_unlock(&lock, flags), lock = 0, __tsan_mutex_post_unlock(&lock, flags);
}

void add_as_reader(void) { add_under(__tsan_mutex_read_lock); }
void add_as_writer(void) { add_under(0); }
void change_object(void) { __tsan_external_write(&data, NULL, __tsan_external_register_tag("counter")); }
void add_at_exit(int status, void* unused) { data += status; }

void add_by_functions(void) {
  static __tsan_atomic32 word;
  __tsan_memory_order order = __tsan_memory_order_seq_cst;
  CASE(relaxed_functions) order = __tsan_memory_order_relaxed;
  while (__tsan_atomic32_compare_exchange_val(&word, 0, 1, order, __tsan_memory_order_relaxed)) {}
  ++data;
  __tsan_atomic32_store(&word, 0, order);
}

int main(int count, char** words) {
  argc = count, argv = words;
  CASE(benign) AnnotateBenignRaceSized("", 0, &data, sizeof data, "a counter");
  CASE(failed_try) return both(hold, try_in_vain), 0;
  CASE(two_holders) return pthread_join(start(hold), NULL), hold(), 0;
  CASE(early_holder) return hold(), pthread_join(start(hold), NULL), 0;
  CASE(two_readers) return both(add_as_reader, add_as_reader), 0;
  CASE(one_reader) return both(add_as_reader, add_as_writer), 0;
  CASE(external) return both(change_object, change_object), 0;
  CASE(at_exit) return on_exit(add_at_exit, NULL), start(add), 0;
  if (strstr(argv[argc - 1], "functions")) return both(add_by_functions, add_by_functions), 0;
  both(add, add);
}
