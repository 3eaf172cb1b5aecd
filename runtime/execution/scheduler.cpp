#include "execution/scheduler.h"

#include <utility>

#include "execution/choices.h"
#include "execution/clock.h"
#include "execution/context.h"
#include "execution/footprints.h"
#include "execution/recorder.h"
#include "execution/sites.h"
#include "harness/scenario_run.h"
#include "oracle/heap_misuse.h"
#include "oracle/stuck.h"
#include "strategy/random_walk.h"
#include "worker/results.h"

namespace heddle::rt {
namespace {

// After so many steps without a switch, a thread is treated as if it yielded.
constexpr uint32_t kQuantum = 2048;
constexpr uint32_t kLimitCheckInterval = 256;

// `condition ? yes : no` without a branch. Under a random schedule, what a thread has seen is unpredictable.
template <class Word>
Word blend(unsigned condition, Word yes, Word no) {
  return no ^ ((yes ^ no) & -static_cast<Word>(condition));
}

// Returns whether the thread is spinning.
[[gnu::always_inline]] inline bool watch_for_spinning(Thread& thread, const Operation& operation) {
  run.progress += static_cast<unsigned>(std::exchange(run.progressed, false));
  SpinWatch& watch = thread.spin;
  const uint64_t key = operation.address ^ uint64_t { operation.site } << 38;
  const unsigned changed = std::exchange(watch.progress, run.progress) != run.progress;
  const unsigned repeats = static_cast<unsigned>(key == watch.marker) & ~changed;
  const uint32_t distance = blend(repeats, 0U, watch.since_marker + 1);
  const unsigned moves_marker = changed | static_cast<unsigned>(distance >= watch.span);
  watch.marker = blend(moves_marker, key, watch.marker);
  watch.since_marker = blend(moves_marker, 0U, distance);
  watch.span = blend(changed, 4U, watch.span << moves_marker);
  watch.repeats = blend(moves_marker, 0U, watch.repeats + repeats);
  return watch.repeats >= kSpinRepeats;
}

[[gnu::noinline]] void attend_to_alarm() {
  check_limits();
  run.alarm_step = run.steps + kLimitCheckInterval;
  expire_timers();
}

// If all spin they take turns, of irregular length so that two threads that back off from each other do not
// stay in step.
[[gnu::noinline]] void prefer_after_idling(ThreadId current, ThreadSet& preferred) {
  pass_idle_step();
  preferred = sets().enabled;
  preferred.remove(sets().spinning);
  if (!preferred.empty()) return;
  preferred.add(mix(0, run.steps) % 4 != 0 ? sets().enabled.from(current) : sets().enabled.after(current));
}

// Spinning and yielding threads stand back.
ThreadId pick_thread(const Thread& current, const Operation& operation) {
  ThreadSet preferred = sets().enabled;
  preferred.remove(sets().spinning);
  if (preferred.empty()) [[unlikely]] {
    prefer_after_idling(current.id, preferred);
  } else {
    run.idle_steps = 0;
  }
  if ((operation.yields() || run.streak > kQuantum) && preferred.count() > 1) [[unlikely]] {
    preferred.remove(current.id);
  }
  const ThreadId by_default = preferred.from(current.id);
  if (settings.strategy == nullptr || run.threads_created == 0) return by_default;

  run.had_options |= sets().enabled.count() > 1;
  const ThreadId chosen = settings.strategy->pick_thread({sets().enabled, preferred, current, by_default});
  log_choice(ChoiceKind::Thread, chosen, operation.site, chosen != by_default, by_default == current.id);
  return chosen;
}

[[gnu::always_inline]] inline void hand_over(Thread& thread, ThreadId chosen) {
  run.point_step = run.steps;
  ++run.streak;
  if (chosen != thread.id) {
    run.streak = 0;
    switch_thread(thread, threads[chosen]);
  }
  thread.just_started = false;
  if (thread.call_starting) settings.scenario->stamp_begin(thread);
}

[[gnu::noinline]] void schedule_in_general(Thread& thread) {
  if (run.steps >= run.alarm_step) attend_to_alarm();
  if (settings.obstruction_free && keeps_running_alone(thread)) return;
  hand_over(thread, pick_thread(thread, thread.pending));
}

[[gnu::noinline]] void schedule_among_many(Thread& thread) {
  if (run.progressed) sets().spinning.clear();
  watch_for_spinning(thread, thread.pending) ? sets().spinning.add(thread.id)
                                             : sets().spinning.remove(thread.id);
  schedule_in_general(thread);
}

}  // namespace

// Most steps of a random walk need no more than one word for each set, and are made here, in registers.
[[gnu::noinline]] void schedule(Operation operation) {
  if (run.passthrough) [[unlikely]] {
    return;
  }
  Thread& thread = self();
  thread.pending = operation;
  ++run.steps;
  if (run.slots_used > 64) [[unlikely]] {
    return schedule_among_many(thread);
  }
  const unsigned id = thread.id;
  uint64_t spinning = sets().spinning.first_word() & (uint64_t{run.progressed} - 1) & ~(uint64_t{1} << id);
  spinning |= uint64_t{watch_for_spinning(thread, operation)} << id;
  sets().spinning.first_word() = spinning;

  const uint64_t enabled = sets().enabled.first_word();
  const uint64_t preferred = enabled & ~spinning;
  if (settings.walk == nullptr || preferred == 0 || run.steps >= run.alarm_step || operation.yields() ||
      run.streak > kQuantum || run.threads_created == 0) {
    return schedule_in_general(thread);
  }
  run.idle_steps = 0;
  run.had_options |= (enabled & (enabled - 1)) != 0;
  const ThreadId chosen = settings.walk->pick_among_few(enabled, preferred, thread);
  const unsigned by_default = (std::countr_zero(std::rotr(preferred, static_cast<int>(id))) + id) % 64;
  log_choice(ChoiceKind::Thread, chosen, operation.site, chosen != by_default, by_default == id);
  hand_over(thread, chosen);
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
