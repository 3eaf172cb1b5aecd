#include "schedule/early_timeouts.h"

#include <algorithm>
#include <utility>

#include "world/findings.h"
#include "world/sites.h"

namespace heddle::rt {
namespace {

// A wait is periodic if its thread comes back to it after this many time-outs in a row, although no other
// thread has run meanwhile. A check that gives up after more is still a watchdog.
constexpr uint32_t kPeriodicTimeOuts = 3;

uint64_t hash_of_callers() {
  uint64_t hash = 0;
  for (const SiteId site : callers_of(self(), kNoSite)) hash = mix(hash, site);
  return hash;
}

bool is_known_as_periodic() {
  const std::span<const SiteId> callers = callers_of(self(), kNoSite);
  return !callers.empty() &&
         std::ranges::all_of(callers, [](SiteId site) { return (site_attention[site] & kIsPoint) != 0; });
}

bool saw_watchdog(const Thread& thread) {
  if (thread.woke_early) return true;
  if (!thread.has_extras) return false;
  const TimeOuts& time_outs = thread_extras[thread.id].time_outs;
  return time_outs.long_wait != 0 || time_outs.saw_clock_jump;
}

}  // namespace

void note_timed_wait() {
  TimeOuts& time_outs = extras_of(self()).time_outs;
  // It has read the clock only to set this deadline.
  time_outs.saw_clock_jump = false;
  time_outs.pending_cut = 0;
  const uint64_t wait = hash_of_callers();
  if (std::exchange(time_outs.wait, wait) != wait) time_outs.count = time_outs.undisturbed = 0;
  if (run.choice_count != time_outs.choices_at_end) time_outs.undisturbed = 0;
  if (time_outs.undisturbed == kPeriodicTimeOuts && !is_known_as_periodic())
    run.periodic_wait = stack_of(self(), caller_site());
}

void note_end_of_timed_wait(bool timed_out, bool others_ran) {
  Thread& thread = self();
  TimeOuts& time_outs = extras_of(thread).time_outs;
  if (!timed_out) {
    // It has tried again, and got what it waited for.
    if (time_outs.long_wait == time_outs.wait) time_outs.long_wait = time_outs.cut_short = 0;
    // The count stays: a loop that gives up after some time-outs counts on past a wake-up.
    time_outs.undisturbed = 0;
    return;
  }
  time_outs.choices_at_end = run.choice_count;
  time_outs.undisturbed = others_ran || !thread.timer.is_long ? 0 : time_outs.undisturbed + 1;
  if (++time_outs.count <= kPeriodicTimeOuts && thread.timer.is_long && is_known_as_periodic()) {
    time_outs.cut_at_last_look = run.time_cut_short;
    return;
  }
  // Many short waits in a polling loop make a watchdog too.
  time_outs.cut_short += time_outs.pending_cut;
  if (time_outs.pending_cut == 0 || time_outs.cut_short < kLongWait) return;
  time_outs.long_wait = time_outs.wait;
  run.call_saw_watchdog |= thread.call >= 0;
}

void note_time_cut_short(Time duration) {
  run.time_cut_short += duration;
  sets().timed.for_each([&](ThreadId id) {
    extras_of(threads[id]).time_outs.pending_cut +=
        std::clamp<Time>(threads[id].timer.deadline - now(), 0, duration);
  });
}

// A thread that compares the clock with a deadline of its own has a watchdog without any timed wait.
void note_clock_read() {
  ThreadExtras& extras = extras_of(self());
  const Time jump = run.time_cut_short - std::exchange(extras.time_outs.cut_at_last_look, run.time_cut_short);
  extras.time_outs.saw_clock_jump |= extras.clock_reads > 1 && jump >= kLongWait;
}

// A test framework prints a failed check at once, and exits with an error much later, from its main thread.
void note_output() {
  run.watchdog_was_printed |= saw_watchdog(self());
  if (self().has_extras) extras_of(self()).time_outs.cut_at_last_look = run.time_cut_short;
}

bool ended_by_watchdog() {
  const Ending ending = conclusion.ending;
  if (ending == Ending::Completed || ending == Ending::Blocked) return run.call_saw_watchdog;
  return saw_watchdog(threads[conclusion.thread]) || (ending == Ending::Exit && run.watchdog_was_printed);
}

void learn_periodic_waits() {
  if (conclusion.ending != Ending::Completed) return;
  for (const SiteId site : run.periodic_wait) settings.findings->want_point(site_record(site).identity);
}

}  // namespace heddle::rt
