#include "kernel/signal_actions.h"

#include <cerrno>

#include "kernel/signals.h"

namespace heddle::rt {
namespace {

// Set before the snapshot, or in a process that makes only one execution. The real kernel knows of these too,
// for signals from outside.
KernelSignalAction lasting_actions[NSIG];
SignalSet known_actions;

// A handler for one of the first is accepted and has no effect. One for the others gets only what the program
// sends.
constexpr SignalSet kSignalsOfCrashes = signal_bit(SIGSEGV) | signal_bit(SIGBUS) | signal_bit(SIGFPE) |
                                        signal_bit(SIGILL) | signal_bit(SIGTRAP) | signal_bit(SIGABRT);
constexpr SignalSet kRuntimeSignals = kSignalsOfCrashes | signal_bit(SIGSYS) | signal_bit(kStallSignal);

void tell_real_kernel(int signal, const KernelSignalAction& action) {
  if ((kRuntimeSignals & signal_bit(signal)) != 0) return;
  const KernelSignalAction adjusted{action.handler,
                                    (action.flags & ~uint64_t{SA_ONSTACK}) | kHasRestorer | SA_NODEFER,
                                    heddle_return_from_signal, 0};
  kernel(SYS_rt_sigaction, signal, &adjusted, 0, sizeof adjusted.mask);
}

}  // namespace

KernelSignalAction action_for(int signal) {
  if ((process.kept_signals & signal_bit(signal)) != 0) return process.signal_actions[signal];
  if (((known_actions | kRuntimeSignals) & signal_bit(signal)) == 0)
    kernel(SYS_rt_sigaction, signal, 0, &lasting_actions[signal], sizeof(SignalSet));
  known_actions |= signal_bit(signal);
  return lasting_actions[signal];
}

long set_action(int signal, const KernelSignalAction* action, KernelSignalAction* previous) {
  if (signal < 1 || signal >= NSIG || (action != nullptr && (signal == SIGKILL || signal == SIGSTOP)))
    return -EINVAL;
  const KernelSignalAction old = action_for(signal);
  if (action != nullptr && (kSignalsOfCrashes & signal_bit(signal)) == 0) {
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
