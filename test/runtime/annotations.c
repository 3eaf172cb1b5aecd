// ThreadSanitizer's annotations are honoured.
// RUN: %heddle_cc -O1 %s -o %t && %verdicts
// RUN: finds data-race bare
// RUN: for name in edges dynamic benign ignored mutex; do quiet $name; done
#include <sanitizer/tsan_interface.h>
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

int main(int count, char** words) {
  argc = count, argv = words;
  CASE(benign) AnnotateBenignRaceSized("", 0, &data, sizeof data, "a counter");
  both(add, add);
}
