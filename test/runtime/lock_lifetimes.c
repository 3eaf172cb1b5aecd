// Locks are objects with lifetimes, and are misused where POSIX leaves a call undefined.
// RUN: %heddle_cc -O1 %s -o %t && %verdicts
// RUN: for name in late_init early_destroy overwritten freed_in_section signal_after_unlock; do finds data-race $name; done
// RUN: finds memory-error freed_in_section --ignore data-race
// RUN: for name in timely_destroy freed_after_section signal_in_section posted_then_destroyed; do quiet $name; done
// RUN: for name in stray_unlock stray_read_unlock stray_spin_unlock destroy_held destroy_read_locked lock_destroyed \
// RUN:   destroy_timed_wait destroy_awaited_semaphore join_twice join_detached; do finds misuse $name; done
// RUN: for name in checked_unlock asks_if_busy destroy_after_broadcast; do quiet $name; done
// RUN: quiet stray_unlock --ignore misuse
// RUN: for name in destroy_with_waiter wait_two_levels read_behind_writer zeroed_spin owner_dies; do finds deadlock $name; done
// RUN: for name in wait_one_level read_past_writer robust unrecoverable ceiling; do quiet $name; done
//
// RUN: explains stray_unlock | FileCheck %s
// CHECK: misuse: unlock of a mutex that the thread does not hold
// RUN: explains early_destroy | FileCheck %s --check-prefix=RACE
// RACE: thread 2 uses {{&?}}mutex
#define _GNU_SOURCE
#include <errno.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "Inputs/cases.h"

int argc, ready;
char** argv;
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
pthread_spinlock_t spin;
sem_t permits;

void nothing(void) {}
void lock(void) { pthread_mutex_lock(&mutex); }
void unlock(void) { pthread_mutex_unlock(&mutex); }
void pass(void) { lock(), unlock(); }
void join(pthread_t thread) { pthread_join(thread, NULL); }
void take_permit(void) { sem_wait(&permits); }
void give_permit(void) { sem_post(&permits); }
void unlock_table(void) { pthread_rwlock_unlock(&table); }
void write_table(void) { pthread_rwlock_wrlock(&table), unlock_table(); }

struct Shared {
  pthread_mutex_t guard;
  atomic_int owners;
}* shared;

void drop_locked(void) {
  struct Shared* mine = shared;
  int owners = 0;
  pthread_mutex_lock(&mine->guard);
  CASE(freed_in_section) owners = mine->owners--;
  pthread_mutex_unlock(&mine->guard);
  CASE(freed_after_section) owners = mine->owners--;
  if (owners == 1) free(mine);
}

void drop(void) {
  if (shared->owners-- == 1) free(shared);
}

void share(void) {
  shared = calloc(1, sizeof *shared);
  shared->owners = 2;
  both(drop_locked, drop);
}

void announce(void) {
  lock();
  ready = 1;
  CASE(signal_after_unlock) unlock(), pthread_cond_signal(&changed);
  else pthread_cond_broadcast(&changed), unlock();
}

void await(void) {
  lock();
  while (!ready) pthread_cond_wait(&changed, &mutex);
  unlock();
}

void await_and_destroy(void) { await(), pthread_cond_destroy(&changed); }
void announce_and_destroy(void) { announce(), pthread_cond_destroy(&changed); }

void await_briefly(void) {
  struct timespec deadline = {time(NULL) + 5};
  lock();
  pthread_cond_timedwait(&changed, &mutex, &deadline);
  unlock();
}

void make_mutex(int type, int robustness, int protocol) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, type);
  pthread_mutexattr_setrobust(&attributes, robustness);
  pthread_mutexattr_setprotocol(&attributes, protocol);
  pthread_mutex_init(&mutex, &attributes);
}

void wait_at_depth(int levels) {
  make_mutex(PTHREAD_MUTEX_RECURSIVE, 0, 0);
  for (int level = 1; level < levels; ++level) lock();
  start(announce);
  await();
}

void read_twice(int kind) {
  pthread_rwlockattr_t attributes;
  pthread_rwlockattr_init(&attributes);
  pthread_rwlockattr_setkind_np(&attributes, kind);
  pthread_rwlock_init(&table, &attributes);
  pthread_t writer = start(write_table);
  pthread_rwlock_rdlock(&table), pthread_rwlock_rdlock(&table);
  unlock_table(), unlock_table();
  join(writer);
}

void inherit(int robustness) {
  make_mutex(0, robustness, 0);
  join(start(lock));
  assert(pthread_mutex_lock(&mutex) == EOWNERDEAD);
  CASE(robust) assert(pthread_mutex_consistent(&mutex) == 0);
  unlock();
  CASE(robust) assert(pthread_mutex_lock(&mutex) == 0);
  CASE(unrecoverable) assert(pthread_mutex_lock(&mutex) == ENOTRECOVERABLE);
}

int main(int count, char** words) {
  argc = count, argv = words;
  sem_init(&permits, 0, 0);
  pthread_t thread = start(nothing);
  CASE(late_init) thread = start(give_permit), sem_init(&permits, 0, 0);
  CASE(early_destroy) thread = start(pass), pthread_mutex_destroy(&mutex);
  CASE(timely_destroy) join(start(pass)), pthread_mutex_destroy(&mutex);
  CASE(overwritten) thread = start(write_table), table = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
  CASE(freed_in_section) share();
  CASE(freed_after_section) share();
  CASE(signal_after_unlock) both(announce, await_and_destroy);
  CASE(signal_in_section) both(announce, await_and_destroy);
  CASE(destroy_after_broadcast) both(announce_and_destroy, await);
  CASE(posted_then_destroyed) thread = start(give_permit), take_permit(), sem_destroy(&permits);

  CASE(stray_unlock) lock(), join(start(unlock));
  CASE(checked_unlock) make_mutex(PTHREAD_MUTEX_ERRORCHECK, 0, 0), lock(), join(start(unlock));
  CASE(stray_read_unlock) pthread_rwlock_rdlock(&table), join(start(unlock_table));
  CASE(stray_spin_unlock) pthread_spin_init(&spin, 0), pthread_spin_unlock(&spin);
  CASE(destroy_held) lock(), pthread_mutex_destroy(&mutex);
  CASE(asks_if_busy) lock(), assert(pthread_mutex_destroy(&mutex) == EBUSY);
  CASE(destroy_read_locked) pthread_rwlock_rdlock(&table), pthread_rwlock_destroy(&table);
  CASE(lock_destroyed) pthread_mutex_destroy(&mutex), lock();
  CASE(destroy_timed_wait) start(await_briefly), sleep(1), pass(), pthread_cond_destroy(&changed);
  CASE(destroy_awaited_semaphore) start(take_permit), sleep(1), sem_destroy(&permits);
  CASE(join_twice) join(thread);
  CASE(join_detached) pthread_detach(thread);

  CASE(destroy_with_waiter) start(await), sleep(1), pass(), pthread_cond_destroy(&changed);
  CASE(wait_two_levels) wait_at_depth(2);
  CASE(wait_one_level) wait_at_depth(1);
  CASE(read_behind_writer) read_twice(PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
  CASE(read_past_writer) read_twice(PTHREAD_RWLOCK_PREFER_READER_NP);
  CASE(zeroed_spin) pthread_spin_lock(&spin);
  CASE(owner_dies) inherit(PTHREAD_MUTEX_STALLED);
  CASE(robust) inherit(PTHREAD_MUTEX_ROBUST);
  CASE(unrecoverable) inherit(PTHREAD_MUTEX_ROBUST);
  CASE(ceiling) make_mutex(0, 0, PTHREAD_PRIO_PROTECT), both(pass, pass);
  join(thread);
}
