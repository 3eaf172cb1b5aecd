// Small, correct programs of different shapes. -DWORKLOAD names one; -DROUNDS repeats it, for native threads.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

#ifndef ROUNDS
#define ROUNDS 1
#endif

enum { kMostThreads = 1000 };

static int thread_count = 4;
static long calls_each = 2;

static void in_parallel(int count, void* (*routine)(void*)) {
  static pthread_t threads[kMostThreads];
  for (intptr_t at = 0; at < count; ++at) pthread_create(&threads[at], NULL, routine, (void*)at);
  for (int at = 0; at < count; ++at) pthread_join(threads[at], NULL);
}

static pthread_mutex_t ledger_mutex = PTHREAD_MUTEX_INITIALIZER;
static long credit, debit;

static void* book(void* unused) {
  for (long call = 0; call < calls_each; ++call) {
    pthread_mutex_lock(&ledger_mutex);
    ++credit;
    --debit;
    pthread_mutex_unlock(&ledger_mutex);
  }
  return unused;
}

// Threads book entries under one mutex.
void ledger(void) {
  in_parallel(thread_count, book);
  assert(credit + debit == 0);
}

static atomic_int high_score;

static void* raise_score(void* index) {
  for (int score = (int)(intptr_t)index + 1; score <= 6; score += 3) {
    int seen = atomic_load(&high_score);
    while (seen < score && !atomic_compare_exchange_strong(&high_score, &seen, score)) {
    }
  }
  return NULL;
}

// Three threads raise a maximum with compare-exchange loops.
void maximum(void) {
  in_parallel(3, raise_score);
  assert(atomic_exchange(&high_score, 0) == 6);
}

static atomic_int published;
static int pages[5];

static void* write_or_read(void* reads) {
  for (int page = 0; page < 5; ++page) {
    if (reads) {
      const int count = atomic_load_explicit(&published, memory_order_acquire);
      assert(count == 0 || pages[count - 1] == count);
    } else {
      pages[page] = page + 1;
      atomic_store_explicit(&published, page + 1, memory_order_release);
    }
  }
  return NULL;
}

// One thread publishes five pages by release stores while two look at the latest.
void publisher(void) {
  in_parallel(3, write_or_read);
  atomic_store(&published, 0);
}

// The arguments, if any, are the ledger's threads and the calls of each.
int main(int argc, char** argv) {
  if (argc == 3) {
    thread_count = atoi(argv[1]);
    calls_each = atol(argv[2]);
  }
  for (int round = 0; round < ROUNDS; ++round) WORKLOAD();
  return 0;
}
