// Signals between the program's threads. A signal is handled when its thread is next chosen, so the schedule
// decides where that is. The signals of crashes stay the runtime's.
#pragma once

#include <csignal>
#include <optional>

#include "base/arch/x86_64/machine.h"
#include "kernel/ready_waits.h"
#include "threads/interruption.h"

namespace heddle::rt {

constexpr SignalSet signal_bit(long signal) { return SignalSet{1} << ((signal - 1) & 63); }

// Returns nothing for any other call.
std::optional<long> emulate_signals(long number, const SystemArguments& arguments);

// As the running thread would send it.
siginfo_t signal_from_here(int signal, int code);
// A call of the program's. Null stands for the process. Returns 0 or -errno.
long send_signal(Thread* target, const siginfo_t& info);
// The same without a scheduling point. It is left pending also for the running thread.
void queue_signal(Thread* target, const siginfo_t& info);
inline void queue_own_signal(int signal) { queue_signal(&self(), signal_from_here(signal, SI_USER)); }

// Runs the handlers of those that are pending and not blocked.
void take_signals();

// Its own and those of the process.
SignalSet pending_signals(Thread& thread);
bool take_pending_signal(SignalSet among, siginfo_t& info);

// Whether sending it now would do nothing.
bool would_be_lost(int signal);
bool has_default_action(int signal);
bool is_blocked_by_all(int signal);

}  // namespace heddle::rt
