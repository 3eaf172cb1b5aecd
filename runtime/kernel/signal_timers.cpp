#include "kernel/signal_timers.h"

#include <sys/time.h>

#include <cerrno>

#include "kernel/interval_timer.h"
#include "kernel/machine_model.h"
#include "kernel/signals.h"
#include "schedule/context.h"
#include "schedule/early_timeouts.h"
#include "world/conflicts.h"

namespace heddle::rt {

struct SignalTimer {
  int id;  // Those of setitimer are negative.
  siginfo_t info;
  Thread* target = nullptr;
  IntervalTimer timer;
  Time cut_short_when_set = 0;
  bool may_be_watchdog = false;
  SignalTimer* next = nullptr;

  bool counts_processor_time() const { return id < ~ITIMER_REAL || is_processor_clock(timer.clock); }
};

namespace {

SignalTimer** link_to(int id) {
  SignalTimer** link = &process.signal_timers;
  while (*link != nullptr && (*link)->id != id) link = &(*link)->next;
  return link;
}

SignalTimer& add_timer(int id, int signal, int code) {
  reach_snapshot();
  return *(*link_to(id) = new (scratch.allocate<SignalTimer>())
               SignalTimer{id, siginfo_t{.si_signo = signal, .si_code = code}});
}

long set_signal_timer(SignalTimer& timer, const itimerspec* given, bool is_absolute, itimerspec* old) {
  if (given != nullptr && !IntervalTimer::accepts(*given)) return -EINVAL;
  const itimerspec before = timer.timer.setting();
  touch(Touch::Everything);
  if (given != nullptr) {
    timer.timer.set(*given, is_absolute);
    timer.cut_short_when_set = run.time_cut_short;
    timer.may_be_watchdog =
        timer.timer.interval == 0 && timer.timer.deadline - now() >= kLongWait - kStepTime;
  }
  if (old != nullptr) *old = before;
  return 0;
}

long set_process_timer(int which, const itimerval* given, itimerval* old) {
  constexpr int kSignals[] = {SIGALRM, SIGVTALRM, SIGPROF};
  if (which < ITIMER_REAL || which > ITIMER_PROF) return -EINVAL;
  SignalTimer* timer = *link_to(~which);
  if (timer == nullptr) timer = &add_timer(~which, kSignals[which], SI_KERNEL);
  const auto exact = [](timeval time) { return timespec{time.tv_sec, time.tv_usec * 1000}; };
  const auto rough = [](timespec time) { return timeval{time.tv_sec, time.tv_nsec / 1000}; };
  itimerspec setting{};
  if (given != nullptr) setting = {exact(given->it_interval), exact(given->it_value)};
  const long result = set_signal_timer(*timer, given != nullptr ? &setting : nullptr, false, &setting);
  if (result == 0 && old != nullptr) *old = {rough(setting.it_interval), rough(setting.it_value)};
  return result;
}

long set_alarm_clock(unsigned seconds) {
  // A test's watchdog should not cut its set-up short.
  if (!snapshot_is_reached() && has_default_action(SIGALRM) && !is_blocked_by_all(SIGALRM)) return 0;
  reach_snapshot();
  if (!settings.simulates_kernel) return 0;
  itimerval setting{.it_value = {seconds, 0}};
  set_process_timer(ITIMER_REAL, &setting, &setting);
  const timeval& left = setting.it_value;
  return left.tv_sec + static_cast<int>(left.tv_usec >= 500'000 || (left.tv_sec == 0 && left.tv_usec > 0));
}

long create_signal_timer(clockid_t clock, const sigevent* event, int* id) {
  if (!is_clock(clock)) return -EINVAL;
  const bool is_silent = event != nullptr && event->sigev_notify == SIGEV_NONE;
  if (event != nullptr && !is_silent && (event->sigev_signo < 1 || event->sigev_signo >= NSIG))
    return -EINVAL;
  int free_id = 0;
  while (*link_to(free_id) != nullptr) ++free_id;
  SignalTimer& timer = add_timer(free_id,
                                 event == nullptr ? SIGALRM
                                 : is_silent      ? 0
                                                  : event->sigev_signo,
                                 SI_TIMER);
  timer.timer.clock = clock;
  timer.info.si_timerid = *id = free_id;
  timer.info.si_value = event != nullptr ? event->sigev_value : sigval{free_id};
  if (event == nullptr || event->sigev_notify != SIGEV_THREAD_ID) return 0;
  for (Thread& thread : std::span(threads, run.slots_used)) {
    if (thread_number(thread) == event->_sigev_un._tid) timer.target = &thread;
  }
  return timer.target != nullptr ? 0 : -EINVAL;
}

// A watchdog that would only kill the process has no effect: the scheduler finds a hang by itself. For any
// other, the time that the schedule has cut from other waits does not count.
Time due_at(const SignalTimer& timer) {
  const int signal = timer.info.si_signo;
  if (timer.timer.deadline == kNever || signal == 0 || would_be_lost(signal)) return kNever;
  if (timer.target != nullptr &&
      (timer.target->finished || (pending_signals(*timer.target) & signal_bit(signal)) != 0))
    return kNever;
  if (!timer.may_be_watchdog) return timer.timer.deadline;
  if (has_default_action(signal) && !is_blocked_by_all(signal)) return kNever;
  return timer.timer.deadline + run.time_cut_short - timer.cut_short_when_set;
}

}  // namespace

int64_t next_timer_signal(bool is_idle) {
  Time next = kNever;
  for (const SignalTimer* timer = process.signal_timers; timer != nullptr; timer = timer->next) {
    if (!is_idle || !timer->counts_processor_time()) next = std::min(next, due_at(*timer));
  }
  return next;
}

void send_timer_signals() {
  for (SignalTimer* timer = process.signal_timers; timer != nullptr; timer = timer->next) {
    if (due_at(*timer) > now()) continue;
    timer->info.si_overrun =
        static_cast<int>(std::min<uint64_t>(timer->timer.take_expirations() - 1, INT32_MAX));
    // A profiler's goes to the thread that has used the time.
    const bool is_own = timer->target == nullptr && timer->counts_processor_time() && !self().finished &&
                        (extras_of(self()).signal_mask & signal_bit(timer->info.si_signo)) == 0;
    queue_signal(is_own ? &self() : timer->target, timer->info);
  }
}

std::optional<long> emulate_signal_timers(long number, const SystemArguments& arguments) {
  if (is_direct()) return std::nullopt;
  const auto first = static_cast<int>(arguments[0]);
  switch (number) {
    case SYS_alarm: return set_alarm_clock(first);
    case SYS_getitimer: return set_process_timer(first, nullptr, pointer_to<itimerval>(arguments[1]));
    case SYS_setitimer:
      return set_process_timer(first, pointer_to<itimerval>(arguments[1]),
                               pointer_to<itimerval>(arguments[2]));
    case SYS_timer_create:
      return create_signal_timer(first, pointer_to<sigevent>(arguments[1]), pointer_to<int>(arguments[2]));
    case SYS_timer_settime:
    case SYS_timer_gettime:
    case SYS_timer_getoverrun:
    case SYS_timer_delete: break;
    default: return std::nullopt;
  }
  SignalTimer** link = link_to(first);
  if (first < 0 || *link == nullptr) return -EINVAL;
  if (number == SYS_timer_getoverrun) return (*link)->info.si_overrun;
  if (number == SYS_timer_gettime)
    return set_signal_timer(**link, nullptr, false, pointer_to<itimerspec>(arguments[1]));
  if (number == SYS_timer_settime) {
    return set_signal_timer(**link, pointer_to<itimerspec>(arguments[2]), (arguments[1] & TIMER_ABSTIME) != 0,
                            pointer_to<itimerspec>(arguments[3]));
  }
  *link = (*link)->next;
  return 0;
}

}  // namespace heddle::rt
