#include "schedule/local_loops.h"

#include <algorithm>

#include "base/modules.h"
#include "schedule/scheduler.h"
#include "schedule/waiting.h"
#include "world/layout.h"

namespace heddle::rt {
namespace {

constexpr size_t kRedZone = 128;
// About the time that finding the cycle takes, so that budgets in events allow for it.
constexpr uint64_t kEventsOfSampling = 5'000'000;

}  // namespace

void LoopSampler::add(const Interrupted& thread) {
  const Module* module = module_at(thread.program_counter());
  // On a busy machine a tick can interrupt the handler of the one before.
  if (module != nullptr && module->is_runtime && ++in_runtime_ < kSamples / 4) return;
  const uintptr_t bottom = thread.stack_pointer() - kRedZone;
  left_program_ |= module == nullptr || !module->is_instrumented || !layout::in_slot(self().id, bottom);
  uint64_t state = mix(mix(0, thread.general_registers()), thread.floating_point_registers());
  if (!left_program_) state = mix(state, {pointer_to<char>(bottom), layout::stack_top(self().id) - bottom});
  repeats_ += std::count(states_, states_ + count_, state) > 0;
  if (!is_complete()) states_[count_++] = state;
}

void let_others_end_loop() {
  run.unseen_events += kEventsOfSampling;
  if (run.threads_alive == 1) return;
  Sync alone;
  alone.address = address_of(&self());
  wait_on(alone,
          {.kind = EventKind::Sleep, .deadline = deadline_after(kSecond / 2), .may_time_out_early = false});
}

void loop_for_ever() {
  self().loops_for_ever = true;
  sets().enabled.remove(self().id);
  schedule({0, *__heddle_frame, EventKind::Read});
  __builtin_unreachable();
}

}  // namespace heddle::rt
