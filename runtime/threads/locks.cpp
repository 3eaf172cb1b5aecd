#include "threads/locks.h"

#include <cerrno>
#include <utility>

#include "memory/happens_before.h"
#include "memory/object_calls.h"
#include "schedule/scheduler.h"
#include "schedule/waiting.h"
#include "threads/cancellation.h"
#include "world/conflicts.h"
#include "world/recorder.h"

extern "C" void heddle_call_with_cleanup(void (*body)(), void (*on_unwind)(void*), void* argument);

namespace heddle::rt {
namespace {

[[gnu::always_inline]] inline void take(Sync& sync, volatile int* held) {
  *held = 1;
  sync.releaser = self().id;
  if (sync.contenders != nullptr) sets().enabled.remove(*sync.contenders);
  acquire_mutex(sync);
  record(EventKind::Lock, held);
}

// Unlike a mutex's contenders, these waiters all wake and try again.
int wait_until_available(Sync& sync, EventKind kind, Time deadline, auto is_available) {
  if (deadline != kNever) note_try_lock();
  schedule_call(kind, pointer_to<void>(sync.address));
  while (!is_available()) {
    touch(Touch::Read, sync.address);
    if (deadline == 0 || wait_on(sync, {.kind = kind, .deadline = deadline}) == Wakeup::TimedOut) {
      if (is_available()) break;
      record(EventKind::TryLockFailed, sync.address, caller_site());
      return deadline == 0 ? EBUSY : ETIMEDOUT;
    }
  }
  touch(Touch::Write, sync.address);
  return 0;
}

int mutex_type(const pthread_mutex_t* mutex) { return mutex->__data.__kind & 3; }
int own_number() { return self().id + 1; }

bool is_own(const pthread_mutex_t* mutex) {
  *__heddle_frame = kNoSite;
  return mutex->__data.__owner == own_number();
}

bool knows_its_owner(const pthread_mutex_t* mutex) {
  return mutex_type(mutex) == PTHREAD_MUTEX_RECURSIVE || mutex_type(mutex) == PTHREAD_MUTEX_ERRORCHECK;
}

int relock(pthread_mutex_t* mutex, int error) {
  if (mutex_type(mutex) != PTHREAD_MUTEX_RECURSIVE) return error;
  ++mutex->__data.__count;
  return 0;
}

// Readers are ordered after writers, but not after each other, so their releases are kept apart.
Sync& readers_of(pthread_rwlock_t* lock) { return sync_at(reinterpret_cast<char*>(lock) + 1); }

}  // namespace

// A thread that is about to take a held lock is not enabled, so no step is spent on finding it held.
[[gnu::always_inline]] void lock_word(volatile int* held) {
  Sync& sync = sync_at(held);
  const ThreadId thread = self().id;
  if (sync.contenders == nullptr) sync.contenders = scratch.make<ThreadSet>();
  ThreadSet& contenders = *sync.contenders;
  contenders.add(thread);
  if (*held != 0) sets().enabled.remove(thread);
  schedule_call(EventKind::Lock, held);
  contenders.remove(thread);
  touch(Touch::Lock, held);
  take(sync, held);
}

int try_lock_word(volatile int* held, Time deadline) {
  Sync& sync = sync_at(held);
  const int error = wait_until_available(sync, EventKind::Lock, deadline, [&] { return *held == 0; });
  if (error == 0) take(sync, held);
  return error;
}

void unlock_word(volatile int* held) {
  schedule_unlock(held);
  Sync& sync = sync_at(held);
  *held = 0;
  touch(Touch::Unlock, held);
  record(EventKind::Unlock, held);
  sync.last_holder = kNoThread;
  std::exchange(sync.releaser, kNoThread) == self().id ? release_mutex(sync) : release(sync);
  if (sync.contenders != nullptr) sets().enabled.add(*sync.contenders);
  if (sync.waiter_count > 0) wake(sync);
}

[[gnu::always_inline]] int lock_mutex(pthread_mutex_t* mutex) {
  if (is_own(mutex) && knows_its_owner(mutex)) return relock(mutex, EDEADLK);
  lock_word(&mutex->__data.__lock);
  mutex->__data.__owner = own_number();
  return 0;
}

int try_lock_mutex(pthread_mutex_t* mutex, Time deadline) {
  if (is_own(mutex) && knows_its_owner(mutex)) return relock(mutex, deadline == 0 ? EBUSY : EDEADLK);
  const int error = try_lock_word(&mutex->__data.__lock, deadline);
  if (error == 0) mutex->__data.__owner = own_number();
  return error;
}

int unlock_mutex(pthread_mutex_t* mutex) {
  if (!is_own(mutex) && knows_its_owner(mutex)) return EPERM;
  if (mutex->__data.__count > 0) {
    --mutex->__data.__count;
    return 0;
  }
  mutex->__data.__owner = 0;
  unlock_word(&mutex->__data.__lock);
  return 0;
}

// As glibc's default, it lets readers pass a waiting writer.
int lock_rwlock(pthread_rwlock_t* lock, bool shared, Time deadline) {
  *__heddle_frame = kNoSite;
  auto& state = lock->__data;
  if (state.__cur_writer == own_number()) return deadline == 0 ? EBUSY : EDEADLK;
  Sync& sync = sync_at(lock);
  const EventKind kind = shared ? EventKind::LockShared : EventKind::Lock;
  const auto is_available = [&] { return state.__cur_writer == 0 && (shared || state.__readers == 0); };
  if (const int error = wait_until_available(sync, kind, deadline, is_available)) return error;

  sync.releaser = self().id;
  acquire(sync);
  if (shared) {
    ++state.__readers;
  } else {
    state.__cur_writer = own_number();
    acquire(readers_of(lock));
  }
  record(kind, lock);
  return 0;
}

int unlock_rwlock(pthread_rwlock_t* lock) {
  *__heddle_frame = kNoSite;
  schedule_unlock(lock);
  auto& state = lock->__data;
  const bool shared = std::exchange(state.__cur_writer, 0) == 0;
  if (shared && state.__readers == 0) return EPERM;
  state.__readers -= shared;
  touch(Touch::Write, lock);
  record(shared ? EventKind::UnlockShared : EventKind::Unlock, lock);
  release(shared ? readers_of(lock) : sync_at(lock));
  if (state.__readers == 0) wake(sync_at(lock));
  return 0;
}

int wait_for_condition(pthread_cond_t* condition, pthread_mutex_t* mutex, Time deadline) {
  if (!is_own(mutex) && knows_its_owner(mutex)) return EPERM;
  // A notification without the mutex can fall here, between the check and the wait.
  schedule_call(EventKind::Wait, condition);
  const unsigned depth = std::exchange(mutex->__data.__count, 0);
  const bool unlock_was_point = std::exchange(settings.unlock_is_point, false);
  unlock_mutex(mutex);
  settings.unlock_is_point = unlock_was_point;
  const Wakeup wakeup =
      wait_on(sync_at(condition), {.deadline = deadline, .may_wake_spuriously = true, .cancellable = true});
  lock_mutex(mutex);
  mutex->__data.__count = depth;
  if (wakeup == Wakeup::Cancelled) honour_cancellation();
  return wakeup == Wakeup::TimedOut ? ETIMEDOUT : 0;
}

// A notification orders nothing: only the mutex does.
int notify_condition(pthread_cond_t* condition, uint32_t most) {
  schedule_call(EventKind::Notify, condition);
  touch(Touch::Write, condition);
  record(EventKind::Notify, condition, wake(sync_at(condition), most));
  return 0;
}

// The first byte says that it is done, as the C++ ABI's guards have it; the second that it is under way.
bool begin_once(volatile char* flag) {
  Sync& sync = sync_at(flag);
  if (flag[0] == 0) wait_until_available(sync, EventKind::Lock, kNever, [&] { return flag[1] == 0; });
  touch(Touch::Read, flag);
  acquire(sync);
  if (flag[0] != 0) {
    record(EventKind::Acquire, flag);
    return false;
  }
  flag[1] = 1;
  sync.releaser = self().id;
  record(EventKind::Lock, flag);
  return true;
}

void end_once(volatile char* flag, bool succeeded) {
  Sync& sync = sync_at(flag);
  flag[0] = succeeded ? 1 : 0;
  flag[1] = 0;
  note_change();
  touch(Touch::Write, flag);
  record(EventKind::Unlock, flag);
  release(sync);
  wake(sync);
}

void run_once(volatile void* flag, void (*routine)()) {
  auto* bytes = static_cast<volatile char*>(flag);
  if (!begin_once(bytes)) return;
  heddle_call_with_cleanup(
      routine, [](void* failed) { end_once(static_cast<char*>(failed), false); }, const_cast<char*>(bytes));
  end_once(bytes, true);
}

}  // namespace heddle::rt
