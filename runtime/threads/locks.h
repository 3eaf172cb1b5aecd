// Mutexes, reader-writer locks, condition variables and one-time initialisation.
// Each returns 0 or an error number, as its POSIX function does.
#pragma once

#include <pthread.h>

#include "schedule/clock.h"

namespace heddle::rt {

// For a thread that is about to take a mutex or a spin lock, and has to do something else first. The first
// returns whether it is such a thread. The second returns when the running one can take its lock.
bool leave_contenders(const Thread& thread);
void contend_again();

void lock_spin(pthread_spinlock_t* lock);
int try_lock_spin(pthread_spinlock_t* lock);
void unlock_spin(pthread_spinlock_t* lock);
int destroy_spin(pthread_spinlock_t* lock);

int lock_mutex(pthread_mutex_t* mutex);
// With a deadline of 0 it does not wait, and fails with EBUSY.
int try_lock_mutex(pthread_mutex_t* mutex, Time deadline);
int unlock_mutex(pthread_mutex_t* mutex);
int destroy_mutex(pthread_mutex_t* mutex);
// As the running thread ends.
void abandon_robust_mutexes();

int lock_rwlock(pthread_rwlock_t* lock, bool shared, Time deadline);
int unlock_rwlock(pthread_rwlock_t* lock);
int destroy_rwlock(pthread_rwlock_t* lock);

int wait_for_condition(pthread_cond_t* condition, pthread_mutex_t* mutex, Time deadline);
int notify_condition(pthread_cond_t* condition, uint32_t most);
int destroy_condition(pthread_cond_t* condition);

// Returns whether the caller is to initialise, and then has to call end_once.
bool begin_once(volatile char* flag);
void end_once(volatile char* flag, bool succeeded);
void run_once(volatile void* flag, void (*routine)());

}  // namespace heddle::rt
