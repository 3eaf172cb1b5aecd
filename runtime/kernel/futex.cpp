#include "kernel/futex.h"

#include <linux/futex.h>

#include <algorithm>
#include <cerrno>
#include <optional>

#include "kernel/ready_waits.h"
#include "kernel/trap.h"
#include "memory/happens_before.h"
#include "memory/object_calls.h"
#include "schedule/scheduler.h"
#include "schedule/waiting.h"
#include "threads/interruption.h"
#include "world/conflicts.h"
#include "world/recorder.h"

namespace heddle::rt {
namespace {

// A futex word is an atomic too, whose own clock sits at its first byte.
Sync& futex_queue(const uint32_t* word) { return sync_at(reinterpret_cast<const char*>(word) + 1); }

long futex_wait(const uint32_t* word, uint32_t expected, Time deadline, uint32_t bits) {
  schedule_call(EventKind::Wait, word);
  touch(Touch::Read, word);
  forget_stores(sync_at(word));
  if (*word != expected) return -EAGAIN;
  Sync& queue = futex_queue(word);
  Thread& thread = self();
  if (thread.has_extras || bits != FUTEX_BITSET_MATCH_ANY) extras_of(thread).futex_bits = bits;
  const SignalWatch signals;
  const Wakeup wakeup = wait_on(queue, {.deadline = deadline, .may_wake_spuriously = true});
  Sync* last_queue = thread.has_extras ? std::exchange(extras_of(thread).requeued_to, nullptr) : nullptr;
  // The waker may be a library whose atomics no hook sees.
  if (wakeup == Wakeup::Notified) acquire(last_queue != nullptr ? *last_queue : queue);
  if (wakeup == Wakeup::Spurious && signals.has_interrupted()) return -EINTR;
  return wakeup == Wakeup::TimedOut ? -ETIMEDOUT : 0;
}

bool waits_for_bits(Thread& waiter, uint32_t bits) {
  return !waiter.has_extras || (extras_of(waiter).futex_bits & bits) != 0;
}

// Not schedule_call: waking the address of a destroyed object is allowed.
void begin_waking(const uint32_t* word) {
  schedule({address_of(word), caller_site(), EventKind::Notify});
  touch(Touch::Write, word);
}

uint32_t wake_waiters(Sync& queue, uint32_t most, uint32_t bits) {
  touch(Touch::Write, queue.address);
  if (queue.waiter_count > 0) release(queue);
  const uint32_t woken =
      bits == FUTEX_BITSET_MATCH_ANY ? wake(queue, most) : wake_if(queue, most, waits_for_bits, bits);
  record(EventKind::Notify, queue.address, caller_site(), woken);
  return woken;
}

long futex_wake(const uint32_t* word, uint32_t most, uint32_t bits) {
  begin_waking(word);
  return wake_waiters(futex_queue(word), std::max(most, 1U), bits);
}

long futex_requeue(const uint32_t* word, uint32_t most_woken, uint32_t most_moved, const uint32_t* target,
                   std::optional<uint32_t> expected) {
  begin_waking(word);
  if (expected && *word != *expected) return -EAGAIN;
  Sync& queue = futex_queue(word);
  Sync& target_queue = futex_queue(target);
  touch(Touch::Write, target_queue.address);
  const uint32_t woken = wake_waiters(queue, most_woken, FUTEX_BITSET_MATCH_ANY);
  const uint32_t moved = std::min(most_moved, queue.waiter_count);
  for (uint32_t left = moved; left > 0; --left) {
    extras_of(*queue.first_waiter).requeued_to = &target_queue;
    requeue(*queue.first_waiter, target_queue);
  }
  return woken + moved;
}

}  // namespace

long futex(const SystemArguments& arguments) {
  const auto* word = pointer_to<uint32_t>(arguments[0]);
  const auto operation = static_cast<int>(arguments[1]);
  const auto value = static_cast<uint32_t>(arguments[2]);
  const auto* time = pointer_to<timespec>(arguments[3]);
  const auto last = static_cast<uint32_t>(arguments[5]);
  switch (const int command = operation & FUTEX_CMD_MASK) {
    case FUTEX_WAIT: return futex_wait(word, value, after_duration(time), FUTEX_BITSET_MATCH_ANY);
    case FUTEX_WAIT_BITSET: {
      const clockid_t clock = (operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
      return last == 0 ? -EINVAL
                       : futex_wait(word, value, time != nullptr ? deadline_at(*time, clock) : kNever, last);
    }
    case FUTEX_WAKE: return futex_wake(word, value, FUTEX_BITSET_MATCH_ANY);
    case FUTEX_WAKE_BITSET: return last == 0 ? -EINVAL : futex_wake(word, value, last);
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
      return futex_requeue(word, value, arguments[3], pointer_to<uint32_t>(arguments[4]),
                           command == FUTEX_CMP_REQUEUE ? std::optional(last) : std::nullopt);
    case FUTEX_UNLOCK_PI: return -EPERM;  // How pthread_mutex_init asks whether the kernel has them.
    default: refuse("priority-inheriting futexes and FUTEX_WAKE_OP");
  }
}

}  // namespace heddle::rt
