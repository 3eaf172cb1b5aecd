#include "worker/watchdog.h"

#include <csignal>
#include <ctime>
#include <utility>

#include "execution/execution.h"
#include "oracle/shadow.h"
#include "outside/trap.h"
#include "support/modules.h"
#include "support/text.h"

namespace heddle::rt {
namespace {

constexpr uint32_t kTicksPerSecond = 4;

volatile bool is_watching;
uint32_t stall_limit = Plan{}.stall_seconds;
uint32_t stalled_ticks;
uint64_t last_activity;

// Ticks that fall while the process is not running merge into one, so a busy machine causes no false alarm.
void on_tick(int /*signal*/, siginfo_t* /*info*/, void* context) {
  const uint64_t activity = mix(stale_tick, run.events());
  const bool is_stalled =
      std::exchange(last_activity, activity) == activity && is_watching && !run.passthrough;
  stalled_ticks = is_stalled ? stalled_ticks + 1 : 0;
  if (stalled_ticks < stall_limit * kTicksPerSecond) return;

  if (const char* call = blocking_system_call()) refuse(call);
  const uintptr_t place = Interrupted(context).program_counter();
  const Module* module = module_at(place);
  if (module != nullptr && module->is_runtime) return;
  stalled_ticks = 0;
  const bool is_native = module == nullptr || !module->is_instrumented;
  fail(is_native ? Ending::Uncontrolled : Ending::LimitReached, is_native ? kNoSite : *__heddle_frame,
       Text() << (is_native ? "code without instrumentation" : "a loop that touches no shared memory")
              << " ran for " << stall_limit << " s",
       {.native_frame = is_native ? place : 0});
}

}  // namespace

void start_watchdog() {
  handle_signal(kWatchdogSignal, on_tick, SA_RESTART);
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = kWatchdogSignal;
  int timer = 0;
  const timespec interval{0, 1'000'000'000 / kTicksPerSecond};
  const itimerspec period{interval, interval};
  kernel(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer);
  kernel(SYS_timer_settime, timer, 0, &period, 0);
  is_watching = true;
}

void set_stall_limit(uint32_t seconds) { stall_limit = std::max(seconds, 1U); }

void set_watching(bool watching) { is_watching = watching; }

}  // namespace heddle::rt
