// POSIX semaphores and barriers. libc's own init functions serve.
#include <pthread.h>
#include <semaphore.h>

#include <climits>

#include "entry/intercept.h"
#include "memory/happens_before.h"
#include "memory/object_calls.h"
#include "memory/races.h"
#include "schedule/scheduler.h"
#include "schedule/waiting.h"
#include "threads/cancellation.h"
#include "threads/interruption.h"
#include "threads/misuse.h"
#include "world/conflicts.h"
#include "world/recorder.h"

namespace heddle::rt {
namespace {

// Where glibc keeps them.
unsigned& value_of(sem_t* semaphore) { return reinterpret_cast<unsigned*>(semaphore)[0]; }
unsigned parties_of(pthread_barrier_t* barrier) { return reinterpret_cast<unsigned*>(barrier)[2]; }

int take_permit(sem_t* semaphore, Time deadline, int error) {
  schedule_call(EventKind::Acquire, semaphore);
  Sync& sync = sync_at(semaphore);
  check_use(sync);
  if (error != EAGAIN) honour_cancellation();
  while (value_of(semaphore) == 0) {
    touch(Touch::Read, semaphore);
    const SignalWatch signals;
    const Wakeup wakeup = wait_on(sync, {.deadline = deadline, .cancellable = error != EAGAIN});
    if (value_of(semaphore) == 0 && (deadline == kNever ? signals.has_interrupted() : signals.has_handled()))
      return with_errno(EINTR);
    if (wakeup == Wakeup::Cancelled) honour_cancellation();
    if (wakeup == Wakeup::TimedOut && value_of(semaphore) == 0) return with_errno(error);
  }
  --value_of(semaphore);
  note_change();
  touch(Touch::Write, semaphore);
  acquire(sync);
  record(EventKind::Acquire, semaphore);
  return 0;
}

void give(const void* object) {
  schedule_call(EventKind::Release, object);
  Sync& sync = sync_at(object);
  check_use(sync);
  note_change();
  touch(Touch::Write, object);
  record(EventKind::Release, object);
  release(sync);
}

int destroy_queue(const void* object, std::string_view misuse) {
  touch(Touch::Write, object);
  if (sync_at(object).waiter_count > 0) note_misuse(misuse);
  return 0;
}

}  // namespace

HEDDLE_INTERCEPT(int, sem_wait, sem_t* semaphore) { return take_permit(semaphore, kNever, 0); }
HEDDLE_INTERCEPT(int, sem_trywait, sem_t* semaphore) { return take_permit(semaphore, 0, EAGAIN); }
HEDDLE_INTERCEPT(int, sem_clockwait, sem_t* semaphore, clockid_t clock, const timespec* time) {
  return is_valid(*time) ? take_permit(semaphore, deadline_at(*time, clock), ETIMEDOUT) : with_errno(EINVAL);
}
HEDDLE_INTERCEPT(int, sem_timedwait, sem_t* semaphore, const timespec* time) {
  return intercept_sem_clockwait(semaphore, CLOCK_REALTIME, time);
}

HEDDLE_INTERCEPT(int, sem_post, sem_t* semaphore) {
  give(semaphore);
  if (value_of(semaphore) == SEM_VALUE_MAX) return with_errno(EOVERFLOW);
  ++value_of(semaphore);
  record(EventKind::Notify, semaphore, wake(sync_at(semaphore), 1));
  return 0;
}

HEDDLE_INTERCEPT(int, sem_getvalue, sem_t* semaphore, int* value) {
  schedule_call(EventKind::AtomicLoad, semaphore);
  touch(Touch::Read, semaphore);
  *value = static_cast<int>(value_of(semaphore));
  return 0;
}

HEDDLE_INTERCEPT(int, sem_destroy, sem_t* semaphore) {
  return destroy_queue(semaphore, "destruction of a semaphore that a thread waits on");
}

HEDDLE_INTERCEPT(int, pthread_barrier_destroy, pthread_barrier_t* barrier) {
  return destroy_queue(barrier, "destruction of a barrier that a thread waits at");
}

HEDDLE_INTERCEPT(int, pthread_barrier_wait, pthread_barrier_t* barrier) {
  give(barrier);
  Sync& sync = sync_at(barrier);
  // After a signal's handler it arrives again.
  bool is_last = false;
  do {
    is_last = sync.waiter_count + 1 >= parties_of(barrier);
  } while (!is_last && wait_on(sync, {}) == Wakeup::Spurious);
  if (is_last) {
    // Now and not as each wakes, when the next round may have added to the clock.
    Thread* waiter = sync.first_waiter;
    for (uint32_t left = sync.waiter_count; left > 0; --left, waiter = waiter->next_waiter) {
      waiter->clock.join(sync.released);
    }
    acquire(sync);
    record(EventKind::Notify, barrier, wake(sync));
  }
  record(EventKind::Acquire, barrier);
  return is_last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

}  // namespace heddle::rt
