#include "threads/robust_mutexes.h"

#include <cerrno>
#include <utility>

#include "world/execution.h"

namespace heddle::rt {
namespace {

// Both are kept in the mutex, in fields that only glibc's own locking would use.
enum RobustState : int16_t { kConsistent, kOwnerDied, kNotRecoverable };

int16_t& robust_state(pthread_mutex_t* mutex) { return mutex->__data.__spins; }

void*& next_held(void* mutex) {
  return reinterpret_cast<void*&>(static_cast<pthread_mutex_t*>(mutex)->__data.__list.__next);
}

}  // namespace

int adopt_robust_mutex(pthread_mutex_t* mutex) {
  if (robust_state(mutex) == kNotRecoverable) return ENOTRECOVERABLE;
  next_held(mutex) = std::exchange(extras_of(self()).robust_mutexes, mutex);
  return robust_state(mutex) == kOwnerDied ? EOWNERDEAD : 0;
}

void give_up_robust_mutex(pthread_mutex_t* mutex) {
  if (robust_state(mutex) == kOwnerDied) robust_state(mutex) = kNotRecoverable;
  void** link = &extras_of(self()).robust_mutexes;
  while (*link != nullptr && *link != mutex) link = &next_held(*link);
  if (*link != nullptr) *link = next_held(mutex);
}

int mend_robust_mutex(pthread_mutex_t* mutex) {
  if (!is_robust(mutex) || robust_state(mutex) != kOwnerDied) return EINVAL;
  robust_state(mutex) = kConsistent;
  return 0;
}

pthread_mutex_t* orphan_robust_mutex() {
  void*& held = extras_of(self()).robust_mutexes;
  if (held == nullptr) return nullptr;
  auto* mutex = static_cast<pthread_mutex_t*>(std::exchange(held, next_held(held)));
  robust_state(mutex) = kOwnerDied;
  return mutex;
}

}  // namespace heddle::rt
