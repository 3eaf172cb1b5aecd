// Every POSIX primitive excludes, orders and blocks as it should, and no more than it should.
// RUN: %heddle_cc -O1 %s -o %t && %verdicts
// RUN: for name in recursive spin rwlock barrier semaphore once keys exit cancel timed_join; do quiet $name; done
// RUN: finds deadlock relock
// RUN: finds deadlock short_barrier
// RUN: finds data-race readers_write
// RUN: finds assertion try_lock
#define _GNU_SOURCE
#include <errno.h>
#include <semaphore.h>
#include <time.h>
#include <unistd.h>

#include "Inputs/cases.h"

pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER, recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
                checking = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
pthread_cond_t never = PTHREAD_COND_INITIALIZER;
pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
pthread_once_t once = PTHREAD_ONCE_INIT;
pthread_spinlock_t spin;
pthread_barrier_t barrier;
pthread_key_t key;
sem_t permit;
int count, halves[2];

void lock_twice(pthread_mutex_t* mutex) {
  pthread_mutex_lock(mutex);
  pthread_mutex_lock(mutex);
  pthread_mutex_unlock(mutex);
  ++count;
  pthread_mutex_unlock(mutex);
}
void use_recursive(void) {
  lock_twice(&recursive);
  assert(pthread_mutex_unlock(&checking) == EPERM);
  pthread_mutex_lock(&checking);
  assert(pthread_mutex_lock(&checking) == EDEADLK);
  pthread_mutex_unlock(&checking);
}
void relock(void) { lock_twice(&plain); }
void use_plain(void) { pthread_mutex_lock(&plain); ++count; pthread_mutex_unlock(&plain); }
// It fails only inside a critical section that has no other scheduling point.
void try_lock(void) { assert(pthread_mutex_trylock(&plain) == 0); pthread_mutex_unlock(&plain); }
void use_spin(void) { pthread_spin_lock(&spin); ++count; pthread_spin_unlock(&spin); }

void write_shared(void) { pthread_rwlock_rdlock(&rwlock); ++count; pthread_rwlock_unlock(&rwlock); }
void use_rwlock(void) {
  pthread_rwlock_wrlock(&rwlock);
  ++count;
  pthread_rwlock_unlock(&rwlock);
  pthread_rwlock_rdlock(&rwlock);
  assert(count >= 1);
  pthread_rwlock_unlock(&rwlock);
}

void meet(int side) {
  for (int round = 1; round <= 2; ++round) {
    halves[side] = round;
    if (pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD) ++count;
    assert(halves[!side] == round);
    pthread_barrier_wait(&barrier);
  }
}
void left(void) { meet(0); }
void right(void) { meet(1); }

void use_semaphore(void) { sem_wait(&permit); ++count; sem_post(&permit); }
void add_two(void) { count += 2; }
void use_once(void) { pthread_once(&once, add_two); assert(count == 2); }

void count_locked(void* unused) { use_plain(); }
void use_key(void) { assert(pthread_getspecific(key) == NULL); pthread_setspecific(key, &key); }
void leave(void) {
  pthread_cleanup_push(count_locked, NULL);
  pthread_exit(NULL);
  pthread_cleanup_pop(0);
  assert(!"after pthread_exit");
}

void count_and_unlock(void* mutex) { count = 2; pthread_mutex_unlock(mutex); }
void wait_for_ever(void) {
  pthread_mutex_lock(&plain);
  pthread_cleanup_push(count_and_unlock, &plain);
  for (;;) pthread_cond_wait(&never, &plain);
  pthread_cleanup_pop(0);
}
void take_permits(void) { sem_wait(&permit); sem_wait(&permit); count = 2; }

int main(int argc, char** argv) {
  pthread_spin_init(&spin, 0);
  sem_init(&permit, 0, 1);
  pthread_key_create(&key, count_locked);
  CASE(recursive) both(use_recursive, use_recursive);
  CASE(relock) both(relock, use_plain);
  CASE(try_lock) return both(use_plain, try_lock), 0;
  CASE(spin) both(use_spin, use_spin);
  CASE(rwlock) both(use_rwlock, use_rwlock);
  CASE(readers_write) both(write_shared, write_shared);
  CASE(barrier) pthread_barrier_init(&barrier, NULL, 2), both(left, right);
  CASE(short_barrier) pthread_barrier_init(&barrier, NULL, 3), both(left, right);
  CASE(semaphore) both(use_semaphore, use_semaphore);
  CASE(once) both(use_once, use_once);
  CASE(keys) both(use_key, use_key);
  CASE(exit) both(leave, leave);
  CASE(cancel) {
    void* result;
    pthread_t waiter = start(wait_for_ever);
    pthread_cancel(waiter);
    pthread_join(waiter, &result);
    assert(result == PTHREAD_CANCELED);
  }
  CASE(timed_join) {
    pthread_t taker = start(take_permits);
    struct timespec soon = {time(NULL) + 2, 0};
    assert(pthread_tryjoin_np(taker, NULL) == EBUSY && pthread_timedjoin_np(taker, NULL, &soon) == ETIMEDOUT);
    sem_post(&permit);
    pthread_join(taker, NULL);
  }
  assert(count == 2);
}
