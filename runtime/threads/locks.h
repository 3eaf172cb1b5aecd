// Mutexes, reader-writer locks, condition variables and one-time initialisation.
// Each returns 0 or an error number, as its POSIX function does.
#pragma once

#include <pthread.h>

#include "schedule/clock.h"

namespace heddle::rt {

// A lock that is one word, 0 when free.
void lock_word(volatile int* held);
int try_lock_word(volatile int* held, Time deadline = 0);
void unlock_word(volatile int* held);

int lock_mutex(pthread_mutex_t* mutex);
// With a deadline of 0 it does not wait, and fails with EBUSY.
int try_lock_mutex(pthread_mutex_t* mutex, Time deadline);
int unlock_mutex(pthread_mutex_t* mutex);

int lock_rwlock(pthread_rwlock_t* lock, bool shared, Time deadline);
int unlock_rwlock(pthread_rwlock_t* lock);

int wait_for_condition(pthread_cond_t* condition, pthread_mutex_t* mutex, Time deadline);
int notify_condition(pthread_cond_t* condition, uint32_t most);

// Returns whether the caller is to initialise, and then has to call end_once.
bool begin_once(volatile char* flag);
void end_once(volatile char* flag, bool succeeded);
void run_once(volatile void* flag, void (*routine)());

}  // namespace heddle::rt
