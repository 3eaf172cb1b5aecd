#include "schedule/stuck.h"

#include <string>

#include "base/index_map.h"
#include "base/text.h"
#include "schedule/clock.h"
#include "schedule/early_timeouts.h"
#include "schedule/scheduler.h"
#include "world/footprint.h"
#include "world/sync.h"

namespace heddle::rt {
namespace {

// Idle steps before time jumps. A finite loop looks like a spin, and should not set off a watchdog.
constexpr uint64_t kIdleStepsBeforeTimer = 32;
constexpr uint64_t kIdleStepsBeforeAlarm = 1024;
constexpr uint64_t kIdleStepsBeforeWatchdog = 20'000;

bool is_on_cycle(const Thread& thread) {
  constexpr int kLongestCycle = 64;
  ThreadId at = awaited_by(thread);
  for (int hops = 0; hops < kLongestCycle && at != kNoThread && at != thread.id; ++hops)
    at = awaited_by(threads[at]);
  return at == thread.id;
}

// The thread to report: one that is part of the cause, and not one that queues behind it, joins, or idles
// in a pool.
Thread& first_stuck_thread() {
  const auto rank = [](const Thread& thread) {
    if (thread.finished) return 0;
    return 1 + (thread.call >= 0 ? 16 : 0) + (is_on_cycle(thread) ? 8 : 0) +
           (sets().spinning.contains(thread.id) || thread.loops_for_ever ? 4 : 0) +
           (thread.pending.kind == EventKind::Lock ? 2 : 0) +
           (thread.pending.kind != EventKind::Join ? 1 : 0);
  };
  return *std::ranges::max_element(threads, threads + run.slots_used, {}, rank);
}

[[noreturn]] void end_stuck(Ending ending, std::string_view message) {
  reach_snapshot();
  const Thread& thread = first_stuck_thread();
  conclude({.ending = settings.scenario != nullptr ? Ending::Blocked : ending,
            .thread = thread.id,
            .stack = stack_of(thread, thread.pending.site),
            .message = message});
}

// In a serial order, a call that is stuck lets the next one start.
void give_up(Ending ending) {
  if (settings.scenario != nullptr && pass_over_stuck_calls()) {
    run.idle_steps = 0;
    return;
  }
  end_stuck(ending, ending == Ending::Deadlock ? "every thread waits for another"
                                               : "threads spin, and none can end the loop");
}

// Returns whether a timer has sent its signal before this time.
bool advance_clock_to_signal(Time limit) {
  const Time due = process.signal_timers != nullptr ? next_timer_signal(sets().enabled.empty()) : kNever;
  if (due >= limit) return false;
  advance_clock_to(due);
  send_timer_signals();
  return true;
}

void wait_for_anything() {
  Thread* timed = next_timer();
  if (await_outside(timed != nullptr ? timed->timer.deadline - now() : kNever)) return;
  if (advance_clock_to_signal(timed != nullptr ? timed->timer.deadline : kNever)) return;
  if (timed != nullptr) return advance_clock_to(timed->timer.deadline);
  const bool any_loops = std::ranges::any_of(threads, threads + run.slots_used, &Thread::loops_for_ever);
  give_up(any_loops ? Ending::Livelock : Ending::Deadlock);
}

std::string name_of(Thread& thread) {
  if (thread.has_extras && extras_of(thread).name[0] != '\0') return extras_of(thread).name;
  std::string path;
  // A reused slot can make the chain of parents a cycle.
  for (const Thread* at = &thread; at->id != 0 && path.size() < 40; at = &threads[at->parent]) {
    path.insert(0, std::to_string(at->ordinal) + (path.empty() ? "" : "."));
  }
  return path.empty() ? "main" : path;
}

}  // namespace

ThreadId awaited_by(const Thread& thread) {
  const PendingOperation& pending = thread.pending;
  if (thread.finished || sets().enabled.contains(thread.id)) return kNoThread;
  if (pending.kind == EventKind::Join) return pending.address;
  if (pending.kind != EventKind::Lock && pending.kind != EventKind::LockShared) return kNoThread;
  return sync_at(pointer_to<void>(pending.address)).releaser;
}

[[gnu::noinline]] void pass_idle_step() {
  while (sets().enabled.empty()) wait_for_anything();
  if (!sets().enabled.within(sets().spinning)) {
    run.idle_steps = 0;
    return;
  }
  ++run.idle_steps;
  if (run.idle_steps % kIdleStepsBeforeTimer == 0) {
    if (await_outside(0)) return;
    Thread* timed = next_timer();
    const Time latest = run.idle_steps >= kIdleStepsBeforeAlarm ? kNever : now() + kLongWait;
    if (advance_clock_to_signal(std::min(latest, timed != nullptr ? timed->timer.deadline : kNever))) return;
    if (timed != nullptr &&
        (timed->timer.is_sleep || !timed->timer.is_long || run.idle_steps >= kIdleStepsBeforeWatchdog)) {
      // Threads that poll between sleeps have just had their turn, and time passes by itself for them.
      if (self().pending.kind != EventKind::Sleep) advance_clock_to(timed->timer.deadline);
    }
  }
  const bool someone_will_wake = !sets().timed.within(sets().spinning);
  if (!someone_will_wake && run.idle_steps > settings.idle_limit * sets().enabled.count()) {
    give_up(Ending::Livelock);
  }
}

void check_limits() {
  require_room_for(0);
  if (settings.scenario != nullptr && scenario_has_stalled()) give_up(Ending::Livelock);
  if (run.events() <= settings.event_limit) return;
  // Each idle step of a loop over plain memory is many events.
  if (run.idle_steps * kAccessesPerCheck > run.events() / 2 && run.plain_accesses > run.events() / 2) {
    return give_up(Ending::Livelock);
  }
  fail(Ending::LimitReached, self().pending.site,
       Text() << "the execution passed " << static_cast<int64_t>(settings.event_limit) << " events",
       {.limit = Limit::Events});
}

bool keeps_running_alone(Thread& thread) {
  if (thread.call < 0 || run.threads_created == 0 || thread.id == 0) return false;
  if (!sets().enabled.contains(thread.id) || sets().wakeable.contains(thread.id)) {
    if (thread.pending.kind == EventKind::Sleep) return false;
    fail(Ending::Obstructed, thread.pending.site, "the call blocks");
  }
  if (!sets().spinning.contains(thread.id)) return false;
  if (thread.spin.repeats <= settings.idle_limit) return true;
  fail(Ending::Obstructed, thread.pending.site, "the call spins until another thread moves");
}

uint64_t hash_of_waiters() {
  if (conclusion.ending != Ending::Deadlock) return 0;
  IndexMap stacks;
  uint64_t sum = 0;
  for (const Thread& thread : std::span(threads, run.slots_used)) {
    if (thread.finished || (thread.pending.kind != EventKind::Wait && !is_on_cycle(thread))) continue;
    uint64_t hash = 0;
    for (const SiteId site : stack_of(thread, thread.pending.site)) hash = mix(hash, site);
    if (stacks.insert(hash).is_new) sum += hash;
  }
  return sum;
}

ThreadReport describe_thread(Thread& thread) {
  ThreadReport report;
  report.name = name_of(thread);
  const PendingOperation& pending = thread.pending;
  // The harness's own waiting, for its threads or for a turn, is not reported.
  const bool is_parked =
      pending.kind == EventKind::Join && pending.address == kNoThread && !sets().enabled.contains(thread.id);
  if (thread.finished || is_parked) return report;

  const bool failed_here = thread.id == conclusion.thread && !conclusion.stack.empty();
  const std::span<const SiteId> stack = failed_here ? conclusion.stack : stack_of(thread, pending.site);
  report.stack.assign(stack.begin(), stack.end());
  if (thread.loops_for_ever || (sets().spinning.contains(thread.id) &&
                                (sets().enabled.contains(thread.id) || sets().timed.contains(thread.id)))) {
    report.state = ThreadState::Spinning;
  } else if (sets().enabled.contains(thread.id)) {
    report.state = ThreadState::Runnable;
  } else {
    report.state = ThreadState::Blocked;
    report.waits_in = pending.kind;
    report.waits_for = pending.address;
    report.holder = awaited_by(thread);
  }
  return report;
}

}  // namespace heddle::rt
