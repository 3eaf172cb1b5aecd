#include "kernel/ready_waits.h"

#include <cerrno>

#include "kernel/signals.h"
#include "schedule/waiting.h"
#include "world/recorder.h"

namespace heddle::rt {

// One for each thread, so that waits on different objects do not conflict.
struct ReadyQueue {
  Sync sync;
  const ReadyWait* wait = nullptr;
  Time until = kNever;
};

namespace {

Thread* asked_for;

long wait_once(const ReadyWait& wait) {
  const Time ready_at = wait.ready_at(wait.argument);
  if (ready_at == kReady) return 0;
  const SignalWatch signals;
  take_signals();
  if (!signals.has_handled()) {
    if (wait.deadline <= now()) return -ETIMEDOUT;
    ReadyQueue*& queue = extras_of(self()).ready_queue;
    if (queue == nullptr) queue = scratch.make<ReadyQueue>();
    queue->sync.address = wait.key;
    queue->wait = &wait;
    queue->until = std::min(wait.deadline, ready_at);
    if ((self().attention & kTraced) != 0) settings.recorder->name(wait.key, wait.name);
    if (wait_on(queue->sync, {.deadline = queue->until, .cancellable = true}) == Wakeup::Cancelled)
      return -EINTR;
  }
  const bool is_interrupted = wait.restarts ? signals.has_interrupted() : signals.has_handled();
  return is_interrupted && wait.ready_at(wait.argument) != kReady ? -EINTR : 0;
}

}  // namespace

long wait_until_ready(const ReadyWait& wait) {
  if (wait.mask == nullptr) return wait_once(wait);
  const SignalSet own_mask = std::exchange(extras_of(self()).signal_mask, *wait.mask);
  const SignalWatch signals;
  const long result = wait_once(wait);
  extras_of(self()).signal_mask = own_mask;
  return signals.has_handled() ? -EINTR : result;
}

void wake_those_ready() {
  for (Thread& thread : std::span(threads, run.slots_used)) {
    if (thread.waits_on == nullptr || !thread.has_extras) continue;
    ReadyQueue* queue = thread_extras[thread.id].ready_queue;
    if (queue == nullptr || thread.waits_on != &queue->sync) continue;
    asked_for = &thread;
    const bool is_due = queue->wait->ready_at(queue->wait->argument) < queue->until;
    asked_for = nullptr;
    if (is_due) wake(queue->sync);
  }
}

Thread& asking_thread() { return asked_for != nullptr ? *asked_for : self(); }

}  // namespace heddle::rt
