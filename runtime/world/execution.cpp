#include "world/execution.h"

#include <algorithm>
#include <cstring>

#include "world/access_shape.h"
#include "world/layout.h"
#include "world/shadow.h"

namespace heddle::rt {

constinit ClockPool& clock_pool = world.common.clock_pool;

std::span<const SiteId> callers_of(const Thread& thread, SiteId site) {
  const SiteId* top = &thread == run.current ? __heddle_frame : thread.frame;
  const SiteId* bottom = pointer_to<SiteId>(layout::shadow_stack_around(address_of(top))) + 1;
  // An intercepted call's site is already on the shadow stack.
  return {bottom, top > bottom && top[-1] == site ? top - 1 : top};
}

std::span<const SiteId> stack_of(const Thread& thread, SiteId site) {
  const std::span<const SiteId> callers = callers_of(thread, site);
  const size_t kept = std::min(callers.size(), kMaxStackFrames - 1);
  auto* stack = scratch.allocate<SiteId>(kept + 1);
  stack[0] = site;
  std::reverse_copy(callers.end() - static_cast<ptrdiff_t>(kept), callers.end(), stack + 1);
  return site == kNoSite ? std::span(stack + 1, kept) : std::span(stack, kept + 1);
}

uint32_t latest_tick() {
  uint32_t latest = std::max(run.last_tick, threads[0].tick);
  if (run.threads_alive > 1 || threads[0].finished) {
    for (uint32_t id = 1; id < run.slots_used; ++id) latest = std::max(latest, threads[id].tick);
  }
  return latest;
}

void reset_execution() {
  forget_accesses(latest_tick());
  if (ticks_run_out()) restart_ticks();
  scratch.reset();
  clock_pool.reset();
  run = {.current = &threads[0], .in_setup = !settings.strategy_sees_setup};
  if (settings.obstruction_free) watch_every_step();
  new (&world.sets) ThreadSets;
  sets().enabled.add(0);

  Thread& main = threads[0];
  main.clock = VectorClock::known_by(0);
  main.acquirable = VectorClock::acquirable_by(0);
  main.clock.set_first_eight(stale_tick);
  main.clock.set(0, main.tick = stale_tick + 1);
  main.shapes = shapes_for(0);
  main.spin = {};
  main.children = 0;
  main.just_started = main.woke_early = false;
  main.attention = (main.attention & kQuiet) | (settings.recorder != nullptr ? kTraced : 0);
  if (main.has_extras) {
    thread_extras[0].released_by_fence = thread_extras[0].outside_annotated_lock = {};
    thread_extras[0].last_throw = nullptr;
    thread_extras[0].ready_queue = nullptr;
    thread_extras[0].time_outs = {};
  }
}

void fail(Ending ending, SiteId site, std::string_view message, Conclusion details) {
  // On the stack, because the text may be the runtime's, which the snapshot does not bring back.
  char text[1024];
  const size_t size = message.copy(text, sizeof text);
  reach_snapshot();
  details.ending = ending;
  details.thread = self().id;
  if (details.stack.empty()) details.stack = stack_of(self(), site);
  details.message = {std::copy_n(text, size, scratch.allocate<char>(size)) - size, size};
  conclude(details);
}

}  // namespace heddle::rt
