// Accesses that are no plain load or store. Each case races, and is quiet once its two halves take turns.
// RUN: %heddle_cc -O1 -mavx2 -mcx16 %s -o %t -lm && %verdicts
// RUN: for name in pointer_to_free by_value masked_load masked_store gathered unaligned_load upper_half number printed \
// RUN:   wide_text tokens calendar kept_calendar environment handle returned scope thread_local; do \
// RUN:   finds data-race $name; done
// RUN: quiet in_turn
// RUN: for name in other_lanes published_in_upper_half assembly_lock relaxed_farewell two_getenv; do quiet $name; done
//
// RUN: explains returned | FileCheck %s
// CHECK: leaves the scope of {{&?}}local
// RUN: explains thread_local | FileCheck %s --check-prefix=LOCALS
// LOCALS: ends, and its thread-locals with it
#include <immintrin.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <wchar.h>

#include "Inputs/cases.h"

int argc, lanes[8], *block, lock_word;
char **argv, text[8] = "12";
volatile long seen;
wchar_t wide[4];
pthread_t handle;
int* _Atomic lent;
_Thread_local int own;
void (*volatile release)(void*) = free;
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
struct Triple {
  long first, second, third;
} triple;
union {
  __int128 whole;
  long halves[2];
} pair;

long middle(struct Triple copy) { return copy.second; }
void nothing(void) {}
void* no_work(void* unused) { return unused; }
__m256i only(int lane) { return _mm256_cmpeq_epi32(_mm256_set1_epi32(lane), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)); }
void see(__m256i vector) { seen = _mm256_extract_epi32(vector, 5); }

void read_block(void) { seen = *block; }
void free_block(void) { release(block); }
void write_triple(void) { triple.second = 1; }
void pass_triple(void) { seen = middle(triple); }
void write_lane(void) { lanes[5] = 1; }
void load_lane(void) { see(_mm256_maskload_epi32(lanes, only(5))); }
void store_lane(void) { _mm256_maskstore_epi32(lanes, only(5), only(5)); }
void store_other_lane(void) { _mm256_maskstore_epi32(lanes, only(4), only(4)); }
void gather_lane(void) { see(_mm256_i32gather_epi32(lanes, _mm256_set1_epi32(5), 4)); }
void load_lanes(void) { see(_mm256_lddqu_si256((__m256i*)lanes)); }
void write_half(void) { pair.halves[1] = 1; }
void swap_pair(void) { __sync_bool_compare_and_swap(&pair.whole, 0, (__int128)1 << 64); }
void write_text(void) { text[1] = '3'; }
void parse_text(void) { seen = strtol(text, NULL, 10); }
void print_text(void) { printf("%*d%% %s\n", 2, 1, text); }
void fill_wide(void) { wmemset(wide, L'x', 4); }
void split(void) { strtok((char[]){"a b"}, " "); }
void convert(void) { gmtime(&(time_t){0}); }
void set_variable(void) { setenv("COLOUR", "red", 1); }
void get_variable(void) { getenv("SHAPE"); }
void create(void) { pthread_create(&handle, NULL, no_work, NULL); }
void read_handle(void) { seen = handle; }

void convert_locked(void) {
  pthread_mutex_lock(&mutex);
  const struct tm* parts = gmtime(&(time_t){0});
  pthread_mutex_unlock(&mutex);
  volatile int year = parts->tm_year;
}

void lend_local(void) {
  int local = 1;
  lent = &local;
}

void lend_in_scope(void) {
  {
    int inner = 1;
    lent = &inner;
  }
  while (lent) sched_yield();
}

void lend_own(void) { lent = &own; }

void borrow(void) {
  while (!lent) sched_yield();
  seen = *lent;
  lent = NULL;
}

void lend_until_returned(void) {
  int local = 1;
  for (lent = &local; lent;) sched_yield();
}

void lend_own_until_returned(void) {
  for (lent = &own; lent;) sched_yield();
}

void publish(void) { write_lane(), swap_pair(); }

void subscribe(void) {
  if (__atomic_load_n(&pair.halves[1], __ATOMIC_ACQUIRE)) seen = lanes[5];
}

void add_under_assembly_lock(void) {
retry:
  sched_yield();
  __asm__ goto("lock; btsl $3, %0; jc %l1" : : "m"(lock_word) : "cc", "memory" : retry);
  ++seen;
  __atomic_store_n(&lock_word, 0, __ATOMIC_RELEASE);
}

void await_farewell(void) {
  int gone = 0;
  for (lent = &gone; !__atomic_load_n(&gone, __ATOMIC_RELAXED);) sched_yield();
}

void say_farewell(void) {
  while (!lent) sched_yield();
  __atomic_store_n(lent, 1, __ATOMIC_RELAXED);
}

void meet(const char* name, void (*first)(void), void (*second)(void)) {
  if (strcmp(argv[argc - 1], name) == 0) both(first, second);
  CASE(in_turn) both(first, nothing), both(nothing, second);
}

int main(int count, char** words) {
  argc = count, argv = words;
  block = malloc(sizeof *block);
  meet("pointer_to_free", read_block, free_block);
  meet("by_value", write_triple, pass_triple);
  meet("masked_load", write_lane, load_lane);
  meet("masked_store", write_lane, store_lane);
  meet("gathered", write_lane, gather_lane);
  meet("unaligned_load", write_lane, load_lanes);
  meet("upper_half", write_half, swap_pair);
  meet("number", write_text, parse_text);
  meet("printed", write_text, print_text);
  meet("wide_text", fill_wide, fill_wide);
  meet("tokens", split, split);
  meet("calendar", convert, convert);
  meet("kept_calendar", convert_locked, convert_locked);
  meet("environment", set_variable, get_variable);
  meet("handle", create, read_handle);
  CASE(returned) both(lend_local, borrow);
  CASE(scope) both(lend_in_scope, borrow);
  CASE(thread_local) both(lend_own, borrow);
  CASE(in_turn) both(lend_until_returned, borrow), both(lend_own_until_returned, borrow);

  CASE(other_lanes) both(write_lane, store_other_lane);
  CASE(published_in_upper_half) both(publish, subscribe);
  CASE(assembly_lock) both(add_under_assembly_lock, add_under_assembly_lock);
  CASE(relaxed_farewell) both(await_farewell, say_farewell);
  CASE(two_getenv) both(get_variable, get_variable);
}
