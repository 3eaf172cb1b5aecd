#include "schedule/waiting.h"

#include "schedule/choices.h"
#include "schedule/context.h"
#include "schedule/early_timeouts.h"
#include "schedule/scheduler.h"
#include "world/conflicts.h"
#include "world/recorder.h"

namespace heddle::rt {
namespace {

void enqueue(Sync& sync, Thread& thread) {
  thread.waits_on = &sync;
  thread.next_waiter = nullptr;
  thread.waker = kNoThread;
  (sync.waiter_count++ == 0 ? sync.first_waiter : sync.last_waiter->next_waiter) = &thread;
  sync.last_waiter = &thread;
}

[[gnu::always_inline]] inline void unlink_waiter(Thread& thread) {
  Sync& sync = *thread.waits_on;
  Thread* previous = nullptr;
  Thread** link = &sync.first_waiter;
  for (; *link != &thread; link = &previous->next_waiter) previous = *link;
  *link = thread.next_waiter;
  if (sync.last_waiter == &thread) sync.last_waiter = previous;
  --sync.waiter_count;
}

void dequeue(Thread& thread) {
  unlink_waiter(thread);
  thread.waits_on = nullptr;
  sets().timed.remove(thread.id);
  sets().wakeable.remove(thread.id);
}

void resume(Thread& thread) {
  if (!sets().enabled.contains(thread.id)) touch(Touch::Enable, thread.id);
  dequeue(thread);
  thread.waker = self().id;
  sets().enabled.add(thread.id);
  run.progress.note(true);
}

}  // namespace

Wakeup wait_on(Sync& sync, const WaitRules& rules) {
  Thread& thread = self();
  const bool is_timed = rules.deadline != kNever;
  if (rules.cancellable && is_cancelled(thread)) return Wakeup::Cancelled;
  if (is_timed && rules.deadline <= now()) return Wakeup::TimedOut;

  if (rules.kind == EventKind::Wait) record(EventKind::Wait, sync.address, caller_site());
  touch(Touch::Write, sync.address);
  thread.pending = {sync.address, caller_site(), rules.kind};
  if (is_timed) note_timed_wait();
  const bool is_trusted = settings.trusts_sleeps && rules.kind == EventKind::Sleep;
  const bool ends_early =
      is_timed && rules.may_time_out_early && choose(ChoiceKind::TimeOut, is_trusted ? 1 : 2) != 0;
  const bool is_wakeable = ends_early || (rules.may_wake_spuriously && choose(ChoiceKind::SpuriousWake) != 0);
  enqueue(sync, thread);
  thread.wait_is_cancellable = rules.cancellable;
  thread.woke_early = false;
  if (is_timed) start_timer(thread, rules.deadline, rules.kind == EventKind::Sleep);
  is_wakeable ? sets().wakeable.add(thread.id) : sets().enabled.remove(thread.id);
  const uint32_t step = run.steps;
  schedule(thread.pending);

  if (is_wakeable || is_timed) touch(Touch::Write, sync.address);
  Wakeup wakeup = Wakeup::Notified;
  if (thread.waits_on != nullptr) {
    if (ends_early && sets().timed.contains(thread.id)) expire_early();
    wakeup = is_timed && !sets().timed.contains(thread.id) ? Wakeup::TimedOut : Wakeup::Spurious;
    dequeue(thread);
  } else if (!thread.wait_is_cancellable && rules.cancellable) {
    wakeup = Wakeup::Cancelled;
  }
  if (is_timed && wakeup != Wakeup::Spurious)
    note_end_of_timed_wait(wakeup == Wakeup::TimedOut, run.steps != step + 1);
  if (rules.kind != EventKind::Sleep && wakeup == Wakeup::TimedOut) {
    record(EventKind::TimeOut, sync.address, caller_site());
    // No serial order has a lock that is held for so long.
    run.results_unreliable |= ends_early && rules.kind != EventKind::Wait;
  }
  if (rules.kind == EventKind::Wait) record(EventKind::Wake, sync.address, caller_site(), thread.waker);
  if (wakeup != Wakeup::Notified) attend_to_resumption();
  return wakeup;
}

uint32_t wake(Sync& sync, uint32_t most) {
  uint32_t woken = 0;
  for (; woken < most && sync.waiter_count > 0; ++woken) {
    Thread* waiter = sync.first_waiter;
    if (sync.waiter_count > most - woken) {
      for (uint32_t rank = choose(ChoiceKind::Waiter, sync.waiter_count); rank > 0; --rank) {
        waiter = waiter->next_waiter;
      }
    }
    resume(*waiter);
  }
  return woken;
}

uint32_t wake_if(Sync& sync, uint32_t most, bool (*is_meant)(Thread&, uint32_t), uint32_t argument) {
  // The others stand aside meanwhile.
  Sync others;
  Thread* waiter = sync.first_waiter;
  for (uint32_t left = sync.waiter_count; left > 0; --left) {
    Thread& each = *std::exchange(waiter, waiter->next_waiter);
    if (!is_meant(each, argument)) requeue(each, others);
  }
  const uint32_t woken = wake(sync, most);
  while (others.waiter_count > 0) requeue(*others.first_waiter, sync);
  return woken;
}

void requeue(Thread& thread, Sync& to) {
  unlink_waiter(thread);
  enqueue(to, thread);
}

void interrupt(Thread& thread) {
  if (thread.waits_on == nullptr || !thread.wait_is_cancellable) return;
  thread.wait_is_cancellable = false;
  resume(thread);
}

}  // namespace heddle::rt
