#include "kernel/signal_actions.h"

#include <cerrno>

#include "kernel/signals.h"

namespace heddle::rt {
namespace {

// Set before the snapshot, or in a process that makes only one execution. The real kernel knows of these too,
// for signals from outside.
KernelSignalAction lasting_actions[NSIG];
SignalSet known_actions;

void tell_real_kernel(int signal, const KernelSignalAction& action) {
  const KernelSignalAction adjusted{action.handler,
                                    (action.flags & ~uint64_t{SA_ONSTACK}) | kHasRestorer | SA_NODEFER,
                                    heddle_return_from_signal, 0};
  kernel(SYS_rt_sigaction, signal, &adjusted, 0, sizeof adjusted.mask);
}

}  // namespace

bool is_runtime_signal(int signal) {
  constexpr SignalSet kSignals = signal_bit(SIGSEGV) | signal_bit(SIGBUS) | signal_bit(SIGFPE) |
                                 signal_bit(SIGILL) | signal_bit(SIGTRAP) | signal_bit(SIGABRT) |
                                 signal_bit(SIGSYS) | signal_bit(kStallSignal);
  return (kSignals & signal_bit(signal)) != 0;
}

KernelSignalAction action_for(int signal) {
  if ((process.kept_signals & signal_bit(signal)) != 0) return process.signal_actions[signal];
  if ((known_actions & signal_bit(signal)) == 0 && !is_runtime_signal(signal))
    kernel(SYS_rt_sigaction, signal, 0, &lasting_actions[signal], sizeof(SignalSet));
  known_actions |= signal_bit(signal);
  return lasting_actions[signal];
}

long set_action(int signal, const KernelSignalAction* action, KernelSignalAction* previous) {
  if (signal < 1 || signal >= NSIG || (action != nullptr && (signal == SIGKILL || signal == SIGSTOP)))
    return -EINVAL;
  const KernelSignalAction old = action_for(signal);
  if (action != nullptr && !is_runtime_signal(signal)) {
    if (!snapshot_is_reached() || is_isolated()) {
      tell_real_kernel(signal, lasting_actions[signal] = *action);
    } else {
      if (process.signal_actions == nullptr)
        process.signal_actions = scratch.allocate<KernelSignalAction>(NSIG);
      process.signal_actions[signal] = *action;
      process.kept_signals |= signal_bit(signal);
    }
  }
  if (previous != nullptr) *previous = old;
  return 0;
}

}  // namespace heddle::rt
