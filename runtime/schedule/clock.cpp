#include "schedule/clock.h"

#include <algorithm>
#include <utility>

#include "schedule/early_timeouts.h"
#include "schedule/scheduler.h"
#include "world/conflicts.h"

namespace heddle::rt {
namespace {

constexpr Time kMicrosecond = 1000;
constexpr Time kLatest = 100LL * 365 * 24 * 3600 * kSecond;  // A deadline beyond it is no deadline.

// How long busy threads can hold up a timer. A long time-out is most likely a watchdog, and gets more.
constexpr uint32_t kMostDelaySteps = 20'000;
constexpr uint32_t kMostWatchdogDelaySteps = 2'000'000;

constexpr time_t kRealtimeAtStart = 1'704'067'200;  // 2024-01-01
constexpr time_t kUptimeAtStart = 86'400;

time_t epoch_of(clockid_t clock) {
  if (is_processor_clock(clock)) return 0;
  switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_TAI: return kRealtimeAtStart;
    default: return kUptimeAtStart;
  }
}

Time to_time(time_t seconds, long nanoseconds) {
  return seconds >= kLatest / kSecond ? kNever : std::max<time_t>(seconds, -1) * kSecond + nanoseconds;
}

void skip(Time duration) {
  process.skipped_time = std::min(process.skipped_time + std::max<Time>(duration, 0), 2 * kLatest);
  if (!sets().timed.empty()) set_alarm_by(0);
  // No store takes that long to arrive.
  if (duration > kMicrosecond) forget_stores();
}

void set_alarm(const Timer& timer) {
  const Time due_step = run.steps + std::max<Time>(timer.deadline - now(), 0) / kStepTime + 1;
  set_alarm_by(std::min<Time>(due_step, timer.overdue_step));
}

void note_expiry(Thread& thread, bool others_are_busy) {
  Time& cut = extras_of(thread).time_outs.pending_cut;
  if (!others_are_busy) {
    cut = 0;
  } else if (thread.timer.is_sleep) {
    thread.woke_early |= thread.timer.is_long || settings.trusts_sleeps;
  } else if (thread.timer.is_long) {
    cut = kLongWait;
  }
}

void expire(Thread& thread) {
  sets().timed.remove(thread.id);
  sets().wakeable.remove(thread.id);
  sets().enabled.add(thread.id);
}

// A loop that waits for the clock, or works until a deadline, must not take a step for every 100 ns.
Time tick_for(Thread& thread) {
  constexpr uint32_t kOrdinaryReads = 1000;
  constexpr uint32_t kLongExecution = 200'000;
  const uint32_t reads = ++extras_of(thread).clock_reads;
  const bool is_working = std::exchange(thread.changed_memory, false);
  if (run.idle_steps > 0) return kMicrosecond << std::min<uint64_t>(run.idle_steps / 2, 28);
  if (reads < kOrdinaryReads || (!is_working && run.steps < kLongExecution)) return kMicrosecond;
  thread.woke_early |= !is_working;
  return kMicrosecond << std::min<uint32_t>((reads - kOrdinaryReads) / 100, 13);
}

}  // namespace

Time read_clock(SiteId site) {
  schedule({address_of(&process.skipped_time), site, EventKind::SystemCall});
  touch(Touch::Write, &process.skipped_time);
  Time tick = tick_for(self());
  // A thread whose time has come runs before the clock races on.
  if (const Thread* timed = tick > kMicrosecond ? next_timer() : nullptr) {
    tick = std::clamp(timed->timer.deadline - now(), kMicrosecond, tick);
  }
  skip(tick + settings.pause);
  note_clock_read();
  return now();
}

timespec to_timespec(Time time, clockid_t clock) {
  return {epoch_of(clock) + time / kSecond, time % kSecond};
}

bool is_valid(const timespec& time) { return time.tv_nsec >= 0 && time.tv_nsec < kSecond; }

Time deadline_at(const timespec& time, clockid_t clock) {
  return to_time(std::max<time_t>(time.tv_sec, 0) - epoch_of(clock), time.tv_nsec);
}

Time deadline_after(Time duration) { return duration >= kLatest ? kNever : now() + duration; }

Time deadline_after(const timespec& duration) {
  return deadline_after(to_time(duration.tv_sec, duration.tv_nsec));
}

void start_timer(Thread& thread, Time deadline, bool is_sleep) {
  const bool is_long = deadline - now() >= kLongWait;
  const uint32_t limit = is_long && !is_sleep ? kMostWatchdogDelaySteps : kMostDelaySteps;
  thread.timer = {deadline, run.steps + limit, is_sleep, is_long};
  sets().timed.add(thread.id);
  ++run.pauses;
  set_alarm(thread.timer);
}

void expire_timers() {
  if (sets().timed.empty()) return;
  const bool others_are_busy = !sets().enabled.within(sets().wakeable);
  sets().timed.for_each([&](ThreadId id) {
    if (run.steps >= threads[id].timer.overdue_step) skip(threads[id].timer.deadline - now());
  });
  sets().timed.for_each([&](ThreadId id) {
    if (threads[id].timer.deadline > now()) return set_alarm(threads[id].timer);
    touch(Touch::Everything);
    note_expiry(threads[id], others_are_busy);
    expire(threads[id]);
  });
}

void expire_early() {
  Thread& thread = self();
  const Time remaining = thread.timer.deadline - now();
  if (others_can_run() || next_timer()->timer.deadline < thread.timer.deadline)
    note_time_cut_short(remaining);
  touch(Touch::Write, &process.skipped_time);
  skip(remaining);
  process.idle_time += std::max<Time>(remaining, 0);
  expire(thread);
}

Thread* next_timer() {
  Thread* next = nullptr;
  sets().timed.for_each([&](ThreadId id) {
    if (next == nullptr || threads[id].timer.deadline < next->timer.deadline) next = &threads[id];
  });
  return next;
}

void advance_clock_to(Time time) {
  if (sets().enabled.empty()) process.idle_time += std::max<Time>(time - now(), 0);
  skip(time - now());
  expire_timers();
}

}  // namespace heddle::rt
