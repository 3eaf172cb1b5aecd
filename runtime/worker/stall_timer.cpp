#include "worker/stall_timer.h"

#include <csignal>
#include <ctime>
#include <utility>

#include "base/modules.h"
#include "base/text.h"
#include "kernel/trap.h"
#include "schedule/local_loops.h"
#include "world/execution.h"
#include "world/shadow.h"

namespace heddle::rt {
namespace {

constexpr uint32_t kTickMilliseconds = 50;
constexpr uint32_t kSamplingMilliseconds = 1;

volatile bool is_watching;
volatile bool is_sampling;
uint32_t stall_limit = Plan{}.stall_seconds;
uint64_t stalled_milliseconds;
uint64_t last_activity;
int stall_timer;
uint32_t tick_milliseconds;
constinit LoopSampler sampler;

uint64_t current_activity() { return mix(stale_tick, run.events()); }

void tick_every(uint32_t milliseconds) {
  if (std::exchange(tick_milliseconds, milliseconds) == milliseconds) return;
  const timespec interval{0, milliseconds * 1'000'000L};
  const itimerspec period{interval, interval};
  kernel(SYS_timer_settime, stall_timer, 0, &period, 0);
}

// The handler runs on the thread's own stack, so it can let other threads run.
void sample_loop(const Interrupted& thread) {
  is_sampling = true;  // A tick may come while a deep stack is hashed.
  sampler.add(thread);
  is_sampling = false;
  tick_every(sampler.is_complete() ? kTickMilliseconds : kSamplingMilliseconds);
  if (!sampler.shows_cycle()) return;
  sampler.restart();
  stalled_milliseconds = 0;
  if (extras_of(self()).loop_resumed_at == run.events() + 1) loop_for_ever();
  let_others_end_loop();
  extras_of(self()).loop_resumed_at = run.events() + 1;
  last_activity = current_activity();
}

// Ticks that fall while the process is not running merge into one, so a busy machine causes no false alarm.
void on_tick(int /*signal*/, siginfo_t* /*info*/, void* context) {
  if (is_sampling) return;
  const uint64_t activity = current_activity();
  if (std::exchange(last_activity, activity) != activity || !is_watching || run.passthrough) {
    if (std::exchange(stalled_milliseconds, 0) != 0) sampler.restart();
    return tick_every(kTickMilliseconds);
  }
  stalled_milliseconds += tick_milliseconds;
  if (!sampler.is_complete()) return sample_loop(Interrupted(context));
  // The thread may enter its last loop only after a long computation.
  if (stalled_milliseconds < stall_limit * uint64_t{1000}) {
    if (stalled_milliseconds % 1000 < kTickMilliseconds) sampler.restart();
    return;
  }

  if (const char* call = blocking_system_call()) refuse(call);
  const uintptr_t place = Interrupted(context).program_counter();
  const Module* module = module_at(place);
  if (module != nullptr && module->is_runtime) return;
  stalled_milliseconds = 0;
  sampler.restart();
  const bool is_native = module == nullptr || !module->is_instrumented;
  fail(is_native ? Ending::Uncontrolled : Ending::LimitReached, is_native ? kNoSite : *__heddle_frame,
       Text() << (is_native ? "code without instrumentation" : "a loop that touches no shared memory")
              << " ran for " << stall_limit << " s",
       {.limit = is_native ? Limit::None : Limit::Stall, .native_frame = is_native ? place : 0});
}

}  // namespace

void start_stall_timer() {
  handle_signal(kStallSignal, on_tick, SA_RESTART);
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = kStallSignal;
  kernel(SYS_timer_create, CLOCK_MONOTONIC, &event, &stall_timer);
  tick_milliseconds = 0;
  tick_every(kTickMilliseconds);
  is_watching = true;
}

void set_stall_limit(uint32_t seconds) { stall_limit = std::max(seconds, 1U); }

void set_watching(bool watching) { is_watching = watching; }
bool is_program_running() { return is_watching; }

}  // namespace heddle::rt
