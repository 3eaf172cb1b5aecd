// Misuse of the heap is found at the access, and reuse of freed memory is one of the schedule's choices.
// RUN: %heddle_cc -O1 %s -o %t && %verdicts
// RUN: finds memory-error after_free | FileCheck %s --check-prefix=FREED
// RUN: finds memory-error twice | FileCheck %s --check-prefix=TWICE
// RUN: finds memory-error overflow | FileCheck %s --check-prefix=OVERFLOW
// RUN: finds memory-error stale_after_realloc
// RUN: finds assertion aba
// RUN: for name in exact counted churn aligned; do EXECUTIONS=3 quiet $name; done
// RUN: quiet exhausted --memory 64 --ignore data-race
// FREED: use after free: read at offset 4 of a block of 13 bytes
// TWICE: double free of a block of 13 bytes
// OVERFLOW: heap overflow: write at offset 13 of a block of 13 bytes
#include <stdatomic.h>
#include <stdint.h>

#include "Inputs/cases.h"

char* volatile block;
_Atomic(char*) shared;
atomic_int owners = 2;
volatile int sink, last = 12;

void release(void) { free(block); }
void read_block(void) { sink = block[4]; }
void write_last(void) { block[last] = 1; }
void grow(void) { shared = realloc(block, 100); }
void nothing(void) {}

void drop_owner(void) {
  volatile char seen = block[4];
  (void)seen;
  if (--owners == 0) release();
}

void replace(void) {
  free(atomic_exchange(&shared, NULL));
  char* fresh = malloc(13);
  owners = 0;
  shared = fresh;
}

// Takes an unchanged pointer for an unchanged object.
void compare_addresses(void) {
  char* before = shared;
  if (before != NULL && owners == 2 && (owners == 0) && shared == before) assert(!"the same address");
}

// Far more than the quarantine holds. Reused memory is zero again, and has forgotten its last user.
void churn(void) {
  for (int round = 0; round < 3000; ++round) {
    char* volatile own = calloc(1, 20000);
    assert(own[0] == 0 && own[19999] == 0);
    own[0] = own[19999] = 1;
    free(own);
  }
}

void align(void) {
  for (size_t alignment = 8; alignment <= 8192; alignment *= 2) {
    char* volatile own = aligned_alloc(alignment, alignment);
    assert((uintptr_t)own % alignment == 0);
    memset(own, 1, alignment);
    free(own);
  }
}

void exhaust(void) {
  int blocks = 0;
  while ((shared = malloc(16 << 20)) != NULL && blocks < 100) ++blocks;
  assert(blocks <= 4);
}

int main(int argc, char** argv) {
  shared = block = malloc(13);
  CASE(after_free) both(release, read_block);
  CASE(twice) both(release, release);
  CASE(overflow) last = 13, both(write_last, nothing);
  CASE(exact) both(write_last, nothing);
  CASE(stale_after_realloc) both(grow, read_block);
  CASE(counted) both(drop_owner, drop_owner);
  CASE(aba) both(replace, compare_addresses);
  CASE(churn) both(churn, churn);
  CASE(aligned) both(align, align);
  CASE(exhausted) both(exhaust, nothing);
}
