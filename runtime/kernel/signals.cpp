#include "kernel/signals.h"

#include <csignal>
#include <utility>

#include "kernel/machine_model.h"
#include "kernel/trap.h"
#include "threads/aborts.h"
#include "world/execution.h"

namespace heddle::rt {
namespace {

constexpr uint64_t signal_bit(long signal) { return uint64_t{1} << ((signal - 1) & 63); }

constexpr uint64_t kRuntimeSignals = signal_bit(SIGSEGV) | signal_bit(SIGBUS) | signal_bit(SIGFPE) |
                                     signal_bit(SIGILL) | signal_bit(SIGTRAP) | signal_bit(SIGABRT) |
                                     signal_bit(SIGSYS) | signal_bit(kStallSignal);

// No signal can arise until a call has moved the execution into a fork. Until then the kernel need not know
// of a handler, such as those that a test framework sets and resets round each test.
KernelSignalAction* action_kept_for(long signal) {
  if (!snapshot_is_reached() || is_isolated() || signal < 1 || signal >= NSIG || signal == SIGKILL ||
      signal == SIGSTOP)
    return nullptr;
  if (process.signal_actions == nullptr) process.signal_actions = scratch.allocate<KernelSignalAction>(NSIG);
  KernelSignalAction* kept = &process.signal_actions[signal];
  if ((process.kept_signals & signal_bit(signal)) == 0)
    kernel(SYS_rt_sigaction, signal, 0, kept, sizeof kept->mask);
  process.kept_signals |= signal_bit(signal);
  return kept;
}

long set_action(long signal, const KernelSignalAction* action, KernelSignalAction* previous) {
  KernelSignalAction adjusted{};
  if (action != nullptr) {
    adjusted = {action->handler, (action->flags & ~uint64_t{SA_ONSTACK}) | kHasRestorer | SA_NODEFER,
                heddle_return_from_signal, 0};
  }
  KernelSignalAction old{};
  long result = 0;
  if ((signal_bit(signal) & kRuntimeSignals) == 0) {
    if (KernelSignalAction* kept = action_kept_for(signal)) {
      old = std::exchange(*kept, action != nullptr ? adjusted : *kept);
    } else {
      result =
          kernel(SYS_rt_sigaction, signal, action != nullptr ? &adjusted : nullptr, &old, sizeof old.mask);
    }
  }
  if (previous != nullptr) *previous = old;
  return result;
}

long set_mask(int how, const uint64_t* change, uint64_t* previous) {
  uint64_t& mask = extras_of(self()).signal_mask;
  const uint64_t old = mask;
  if (change != nullptr)
    mask = how == SIG_BLOCK ? old | *change : how == SIG_UNBLOCK ? old & ~*change : *change;
  if (previous != nullptr) *previous = old;
  return 0;
}

long raise_here(int signal) {
  if (signal == 0) return 0;
  if (signal == SIGABRT) abort_program(false);
  if (is_worker() && (extras_of(self()).signal_mask & signal_bit(signal)) != 0) refuse("a blocked signal");
  require_isolation("raise");
  return kernel(SYS_tkill, kernel(SYS_gettid), signal);
}

long signal_thread(long thread, int signal) {
  if (signal != 0 && static_cast<int>(thread) != thread_number(self()))
    refuse("a signal sent to another thread");
  return raise_here(signal);
}

}  // namespace

std::optional<long> emulate_signals(long number, const SystemArguments& arguments) {
  switch (number) {
    case SYS_rt_sigaction:
      return set_action(static_cast<int>(arguments[0]), pointer_to<KernelSignalAction>(arguments[1]),
                        pointer_to<KernelSignalAction>(arguments[2]));
    case SYS_rt_sigprocmask:
      return set_mask(static_cast<int>(arguments[0]), pointer_to<uint64_t>(arguments[1]),
                      pointer_to<uint64_t>(arguments[2]));
    case SYS_sigaltstack:
      if (arguments[1] != 0) *pointer_to<stack_t>(arguments[1]) = {nullptr, SS_DISABLE, 0};
      return 0;
    case SYS_kill:
      if (static_cast<int>(arguments[0]) != kernel(SYS_getpid)) return std::nullopt;
      return raise_here(static_cast<int>(arguments[1]));
    case SYS_tkill: return signal_thread(arguments[0], static_cast<int>(arguments[1]));
    case SYS_tgkill:
      if (static_cast<int>(arguments[0]) != kernel(SYS_getpid)) return std::nullopt;
      return signal_thread(arguments[1], static_cast<int>(arguments[2]));
    // A test's watchdog. The scheduler finds a hang by itself.
    case SYS_alarm: return is_worker() ? std::optional<long>(0) : std::nullopt;
    case SYS_setitimer:
      if (is_worker()) refuse("setitimer");
      return std::nullopt;
    default: return std::nullopt;
  }
}

}  // namespace heddle::rt
