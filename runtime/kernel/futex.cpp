#include "kernel/futex.h"

#include <linux/futex.h>

#include <algorithm>
#include <cerrno>

#include "kernel/trap.h"
#include "memory/happens_before.h"
#include "memory/object_calls.h"
#include "schedule/scheduler.h"
#include "schedule/waiting.h"
#include "world/conflicts.h"
#include "world/recorder.h"

namespace heddle::rt {
namespace {

// A futex word is an atomic too, whose own clock sits at its first byte.
Sync& futex_queue(const uint32_t* word) { return sync_at(reinterpret_cast<const char*>(word) + 1); }

long futex_wait(const uint32_t* word, uint32_t expected, Time deadline) {
  schedule_call(EventKind::Wait, word);
  touch(Touch::Read, word);
  forget_stores(sync_at(word));
  if (*word != expected) return -EAGAIN;
  Sync& queue = futex_queue(word);
  const Wakeup wakeup = wait_on(queue, {.deadline = deadline, .may_wake_spuriously = true});
  // The waker may be a library whose atomics no hook sees.
  if (wakeup == Wakeup::Notified) acquire(queue);
  return wakeup == Wakeup::TimedOut ? -ETIMEDOUT : 0;
}

// Not schedule_call: waking the address of a destroyed object is allowed.
long futex_wake(const uint32_t* word, uint32_t most) {
  schedule({address_of(word), caller_site(), EventKind::Notify});
  Sync& queue = futex_queue(word);
  touch(Touch::Write, word);
  touch(Touch::Write, queue.address);
  if (queue.waiter_count > 0) release(queue);
  const uint32_t woken = wake(queue, std::max(most, 1U));
  record(EventKind::Notify, queue.address, caller_site(), woken);
  return woken;
}

}  // namespace

long futex(const SystemArguments& arguments) {
  const auto* word = pointer_to<uint32_t>(arguments[0]);
  const auto operation = static_cast<int>(arguments[1]);
  const auto value = static_cast<uint32_t>(arguments[2]);
  const auto* time = pointer_to<timespec>(arguments[3]);
  switch (operation & FUTEX_CMD_MASK) {
    case FUTEX_WAIT: return futex_wait(word, value, time != nullptr ? deadline_after(*time) : kNever);
    case FUTEX_WAIT_BITSET: {
      const clockid_t clock = (operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
      return futex_wait(word, value, time != nullptr ? deadline_at(*time, clock) : kNever);
    }
    case FUTEX_WAKE: return futex_wake(word, value);
    // Waking more than was asked is a spurious wake-up, which every waiter has to allow.
    case FUTEX_WAKE_BITSET:
      return futex_wake(word,
                        static_cast<uint32_t>(arguments[5]) == FUTEX_BITSET_MATCH_ANY ? value : UINT32_MAX);
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE: return futex_wake(word, UINT32_MAX);
    case FUTEX_UNLOCK_PI: return -EPERM;  // How pthread_mutex_init asks whether the kernel has them.
    default: refuse("priority-inheriting futexes and FUTEX_WAKE_OP");
  }
}

}  // namespace heddle::rt
