// Signals to a thread, which libc would send to the kernel thread that is parked for it.
#include <pthread.h>

#include "entry/intercept.h"
#include "kernel/signals.h"
#include "kernel/trap.h"
#include "schedule/context.h"

namespace heddle::rt {
namespace {

int signal_handle(pthread_t handle, const siginfo_t& info) {
  const ThreadId id = thread_with(handle);
  return id == kNoThread ? ESRCH : static_cast<int>(-send_signal(&threads[id], info));
}

}  // namespace

HEDDLE_INTERCEPT(int, pthread_kill, pthread_t handle, int signal) {
  return signal_handle(handle, signal_from_here(signal, SI_TKILL));
}

HEDDLE_INTERCEPT(int, pthread_sigqueue, pthread_t handle, int signal, sigval value) {
  siginfo_t info = signal_from_here(signal, SI_QUEUE);
  info.si_value = value;
  return signal_handle(handle, info);
}

// Event loops call it round each thread that they start, and a trap takes a microsecond.
HEDDLE_INTERCEPT(int, pthread_sigmask, int how, const SignalSet* change, SignalSet* previous) {
  return static_cast<int>(-system_call(
      SYS_rt_sigprocmask,
      {how, static_cast<long>(address_of(change)), static_cast<long>(address_of(previous)), sizeof *change},
      Origin::Library));
}

}  // namespace heddle::rt
