// What a robust mutex has beyond an ordinary one: it tells its next holder that the last one has died.
#pragma once

#include <pthread.h>

namespace heddle::rt {

inline bool is_robust(const pthread_mutex_t* mutex) {
  constexpr int kRobustBit = 16;
  return (mutex->__data.__kind & kRobustBit) != 0;
}

// The running thread has taken it. Returns 0, EOWNERDEAD, or ENOTRECOVERABLE if it may not keep it.
int adopt_robust_mutex(pthread_mutex_t* mutex);
// The running thread is about to unlock it.
void give_up_robust_mutex(pthread_mutex_t* mutex);
// As pthread_mutex_consistent.
int mend_robust_mutex(pthread_mutex_t* mutex);
// Takes one from the running thread, which is ending, and leaves it locked. Null if it holds none.
pthread_mutex_t* orphan_robust_mutex();

}  // namespace heddle::rt
