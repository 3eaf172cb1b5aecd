#include "execution/scheduler.h"

#include "execution/choices.h"
#include "execution/clock.h"
#include "execution/context.h"
#include "execution/footprints.h"
#include "execution/recorder.h"
#include "execution/sites.h"
#include "harness/scenario_run.h"
#include "oracle/heap_misuse.h"
#include "oracle/stuck.h"
#include "strategy/strategy.h"
#include "worker/results.h"

namespace heddle::rt {
namespace {

// After so many steps without a switch, a thread is treated as if it yielded.
constexpr uint32_t kQuantum = 2048;
constexpr uint32_t kLimitCheckInterval = 256;

void watch_for_spinning(Thread& thread) {
  if (run.progressed) {
    run.progressed = false;
    ++run.progress;
    sets().spinning.clear();
  }
  SpinWatch& watch = thread.spin;
  const uint64_t key = thread.pending.address ^ uint64_t{thread.pending.site} << 38;
  if (watch.progress != run.progress) {
    watch = {key, run.progress, 0, 4, 0};
  } else if (key == watch.marker) {
    watch.since_marker = 0;
    if (++watch.repeats >= kSpinRepeats) sets().spinning.add(thread.id);
  } else if (++watch.since_marker >= watch.span) {
    watch = {key, run.progress, 0, watch.span * 2, 0};
    sets().spinning.remove(thread.id);
  }
}

[[gnu::noinline]] void attend_to_alarm() {
  check_limits();
  run.alarm_step = run.steps + kLimitCheckInterval;
  expire_timers();
}

// Spinning and yielding threads stand back. If all spin they take turns, of irregular length so that two threads
// that back off from each other do not stay in step.
[[gnu::noinline]] const ThreadSet& narrow_to_preferred(const Thread& current, bool yields, ThreadSet& preferred) {
  preferred = sets().enabled;
  preferred.remove(sets().spinning);
  if (preferred.empty()) {
    const bool keeps_turn = sets().enabled.contains(current.id) && mix(0, run.steps) % 4 != 0;
    preferred.add(keeps_turn ? current.id : sets().enabled.after(current.id));
  } else if (yields && preferred.count() > 1) {
    preferred.remove(current.id);
  }
  return preferred;
}

ThreadId pick_thread(const Thread& current) {
  const ThreadSet& enabled = sets().enabled;
  const bool has_options = enabled.count() > 1;
  if (!has_options && !settings.strategy_sees_every_step) return enabled.after(current.id);

  const bool yields = current.pending.yields() || run.streak > kQuantum;
  ThreadSet narrowed;
  const ThreadSet& preferred =
      yields || !sets().spinning.empty() ? narrow_to_preferred(current, yields, narrowed) : enabled;
  const bool may_go_on = preferred.contains(current.id);
  const ThreadId by_default = may_go_on ? current.id : preferred.after(current.id);
  if (settings.strategy == nullptr) return by_default;

  run.had_options |= has_options;
  const ThreadId chosen = settings.strategy->pick_thread({enabled, preferred, current, by_default});
  if (chosen != by_default) log_choice(ChoiceKind::Thread, chosen, current.pending.site, may_go_on);
  return chosen;
}

}  // namespace

[[gnu::noinline]] void schedule(Operation operation) {
  if (run.passthrough) [[unlikely]] {
    return;
  }
  Thread& thread = self();
  thread.pending = operation;
  watch_for_spinning(thread);
  if (++run.steps >= run.alarm_step) [[unlikely]] {
    attend_to_alarm();
  }
  if (settings.obstruction_free && keeps_running_alone(thread)) [[unlikely]] {
    return;
  }
  if (sets().enabled.within(sets().spinning)) [[unlikely]] {
    pass_idle_step();
  } else {
    run.idle_steps = 0;
  }

  const ThreadId chosen = pick_thread(thread);
  run.point_step = run.steps;
  ++run.streak;
  if (chosen != thread.id) {
    run.streak = 0;
    switch_thread(thread, threads[chosen]);
  }
  thread.just_started = false;
  if (thread.call_starting) settings.scenario->stamp_begin(thread);
}

void schedule_call(EventKind kind, const volatile void* object) {
  const SiteId site = caller_site();
  *__heddle_frame = kNoSite;
  cover(site);
  schedule({address_of(object), site, kind});
  check_heap(address_of(object), 1, kind == EventKind::Lock ? "lock" : "use", site);
}

void schedule_unlock(const volatile void* lock) {
  if (settings.unlock_is_point) schedule({address_of(lock), caller_site(), EventKind::Unlock});
  check_heap(address_of(lock), 1, "unlock", caller_site());
}

void note_try_lock() {
  if (!settings.unlock_is_point && settings.results != nullptr) settings.results->want_point(kUnlockPoint);
}

void yield(SiteId site) {
  ++run.pauses;
  schedule({0, site, EventKind::Yield});
  record(EventKind::Yield, 0, site);
}

[[gnu::noinline]] void refuel(Operation access) {
  run.burnt_fuel += kFuel - run.fuel;
  run.fuel = kFuel;
  check_limits();
  // Without a point of its own, `while (!flag) {}` would never let the flag be set.
  if (run.refuel_step == run.steps) {
    run.streak += kQuantum / 16;
    schedule({0, access.site, EventKind::Read});
  }
  run.refuel_step = run.steps;
}

bool others_can_run() {
  ThreadSet others = sets().enabled;
  others.remove(sets().dozing);
  others.remove(self().id);
  return !others.empty();
}

}  // namespace heddle::rt
