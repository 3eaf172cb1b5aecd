// Only the memory orders that the program wrote order its plain accesses.
// RUN: %heddle_cc -O1 %s -o %t && %verdicts
// RUN: for name in relaxed_store relaxed_load one_fence broken_sequence plain_and_atomic; do finds data-race $name; done
// RUN: for name in release_acquire fences release_sequence neighbours wide; do quiet $name; done
#include <stdatomic.h>

#include "Inputs/cases.h"

int data;
atomic_int flag;
memory_order store_order = memory_order_release, load_order = memory_order_acquire;
int fence_before, fence_after, awaited = 1;

void publish(void) {
  data = 1;
  if (fence_before) atomic_thread_fence(memory_order_release);
  atomic_store_explicit(&flag, 1, store_order);
}

void consume(void) {
  while (atomic_load_explicit(&flag, memory_order_relaxed) != awaited) {}
  atomic_load_explicit(&flag, load_order);
  if (fence_after) atomic_thread_fence(memory_order_acquire);
  assert(data == 1);
}

void await_flag(void) { while (atomic_load_explicit(&flag, memory_order_relaxed) != 1) {} }
void update(void) { await_flag(); atomic_fetch_add_explicit(&flag, 1, memory_order_relaxed); }
void overwrite(void) { await_flag(); atomic_store_explicit(&flag, 2, memory_order_relaxed); }
void plain_write(void) { *(volatile int*)&flag = 0; }
void atomic_read(void) { atomic_load(&flag); }

char bytes[8];
void even(void) { for (int at = 0; at < 8; at += 2) bytes[at] = 1; }
void odd(void) { for (int at = 1; at < 8; at += 2) bytes[at] = 1; }

struct Triple { long a, b, c; };
_Atomic struct Triple triple;
void publish_wide(void) { data = 1; atomic_store(&triple, ((struct Triple){1, 2, 3})); }
void consume_wide(void) {
  struct Triple seen = atomic_load(&triple);
  assert(seen.a == 0 ? seen.c == 0 : seen.c == 3 && data == 1);
}

int main(int argc, char** argv) {
  CASE(neighbours) return both(even, odd), 0;
  CASE(wide) return both(publish_wide, consume_wide), 0;
  CASE(plain_and_atomic) return both(plain_write, atomic_read), 0;
  CASE(relaxed_store) store_order = memory_order_relaxed;
  CASE(relaxed_load) load_order = memory_order_relaxed;
  CASE(one_fence) store_order = load_order = memory_order_relaxed, fence_before = 1;
  CASE(fences) store_order = load_order = memory_order_relaxed, fence_before = fence_after = 1;
  CASE(release_sequence) awaited = 2, start(update);
  CASE(broken_sequence) awaited = 2, start(overwrite);
  both(publish, consume);
}
