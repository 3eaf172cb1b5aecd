#include "kernel/signals.h"

#include <cerrno>
#include <cstring>
#include <utility>

#include "base/text.h"
#include "kernel/machine_model.h"
#include "kernel/process_id.h"
#include "kernel/signal_actions.h"
#include "kernel/trap.h"
#include "memory/happens_before.h"
#include "memory/object_calls.h"
#include "schedule/context.h"
#include "threads/aborts.h"
#include "threads/cancellation.h"
#include "threads/misuse.h"
#include "world/conflicts.h"
#include "world/layout.h"
#include "world/recorder.h"

namespace heddle::rt {

struct QueuedSignal {
  siginfo_t info;
  VectorClock released;
  QueuedSignal* next;
};

namespace {

constexpr SignalSet kUnblockable = signal_bit(SIGKILL) | signal_bit(SIGSTOP);
constexpr SignalSet kIgnoredByDefault =
    signal_bit(SIGCHLD) | signal_bit(SIGURG) | signal_bit(SIGWINCH) | signal_bit(SIGCONT);
constexpr SignalSet kStopByDefault =
    signal_bit(SIGSTOP) | signal_bit(SIGTSTP) | signal_bit(SIGTTIN) | signal_bit(SIGTTOU);
constexpr int kFirstQueuedSignal = 32;

SignalSet mask_of(const Thread& thread) {
  return thread.has_extras ? thread_extras[thread.id].signal_mask : 0;
}
bool is_blocked_in(const Thread& thread, int signal) { return (mask_of(thread) & signal_bit(signal)) != 0; }

SignalSet signals_in(const QueuedSignal* queue) {
  SignalSet signals = 0;
  for (; queue != nullptr; queue = queue->next) signals |= signal_bit(queue->info.si_signo);
  return signals;
}

bool is_ignored(int signal) {
  return action_for(signal).handler == SIG_IGN ||
         (has_default_action(signal) && (kIgnoredByDefault & signal_bit(signal)) != 0);
}

Text name_of_signal(int signal) {
  const char* name = sigabbrev_np(signal);
  return name != nullptr ? Text() << "SIG" << name : Text() << "signal " << signal;
}

void record_signal(std::string_view what, int signal) {
  if ((self().attention & kTraced) == 0) return;
  settings.recorder->add_system_call(SYS_kill, layout::kKernelObjects,
                                     {std::string(what), {std::string(name_of_signal(signal))}});
}

// Setting a handler comes before each of its runs.
Sync& handler_order() { return stated_sync(pointer_to<void>(layout::kKernelObjects)); }

void act_on(siginfo_t& info) {
  const int signal = info.si_signo;
  KernelSignalAction action = action_for(signal);
  if (is_ignored(signal)) return;
  if (signal == SIGABRT) abort_program(false);
  if (action.handler == SIG_DFL) {
    const bool stops = (kStopByDefault & signal_bit(signal)) != 0;
    if (stops && is_worker()) refuse("a signal that stops the process");
    if (stops) return void(kernel(SYS_tkill, kernel(SYS_gettid), signal));
    fail(Ending::Crash, caller_site(), Text() << "killed by " << name_of_signal(signal), {.status = signal});
  }

  record_signal("handler", signal);
  if (run.races_possible) acquire(handler_order());
  const auto handler = reinterpret_cast<void (*)(int, siginfo_t*, void*)>(action.handler);
  if ((action.flags & SA_RESETHAND) != 0) {
    action.handler = nullptr;
    set_action(signal, &action, nullptr);
  }
  ThreadExtras& extras = extras_of(self());
  ucontext_t context{};
  SignalSet& mask_afterwards = context.uc_sigmask.__val[0];
  mask_afterwards = extras.signal_mask;
  extras.signal_mask |= action.mask | ((action.flags & SA_NODEFER) != 0 ? 0 : signal_bit(signal));
  ++extras.signals_handled;
  extras.calls_interrupted += static_cast<unsigned>((action.flags & SA_RESTART) == 0);
  // The thread may stand in a hook, which has left its site just above the shadow stack.
  const SiteId site = *__heddle_frame;
  handler(signal, &info, &context);
  *__heddle_frame = site;
  extras.signal_mask = mask_afterwards;
}

// The thread may be between a call that has failed and its look at errno.
void take_unexpected_signals() {
  const int before = errno;
  take_signals();
  if (errno != before) note_misuse("a signal handler leaves errno changed");
}

// As Linux, the main thread if it can.
Thread* receiver_of(int signal) {
  Thread* receiver = nullptr;
  for (Thread& thread : std::span(threads, run.slots_used)) {
    if (thread.finished) continue;
    if (thread.has_extras && (extras_of(thread).awaited_signals & signal_bit(signal)) != 0) return nullptr;
    if (receiver == nullptr && !is_blocked_in(thread, signal)) receiver = &thread;
  }
  return receiver;
}

long set_mask(int how, const SignalSet* change, SignalSet* previous) {
  SignalSet& mask = extras_of(self()).signal_mask;
  const SignalSet old = mask;
  if (change != nullptr) {
    if (how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK) return -EINVAL;
    mask = (how == SIG_BLOCK ? old | *change : how == SIG_UNBLOCK ? old & ~*change : *change) & ~kUnblockable;
  }
  if (previous != nullptr) *previous = old;
  take_signals();
  return 0;
}

void discard_signal(QueuedSignal** link, int signal) {
  while (*link != nullptr)
    (*link)->info.si_signo == signal ? void(*link = (*link)->next) : void(link = &(*link)->next);
}

long change_action(int signal, const KernelSignalAction* action, KernelSignalAction* previous) {
  const long error = set_action(signal, action, previous);
  if (action != nullptr && run.races_possible) release(handler_order());
  if (error != 0 || action == nullptr || process.signals_sent == 0 || !is_ignored(signal)) return error;
  discard_signal(&process.pending_signals, signal);
  for (Thread& thread : std::span(threads, run.slots_used))
    discard_signal(&extras_of(thread).pending_signals, signal);
  return 0;
}

long signal_thread(int number, const siginfo_t& info) {
  for (Thread& thread : std::span(threads, run.slots_used)) {
    if (thread_number(thread) == number && !thread.finished) return send_signal(&thread, info);
  }
  return -ESRCH;
}

siginfo_t given_signal(long signal, long info) {
  siginfo_t copy = *pointer_to<siginfo_t>(info);
  copy.si_signo = static_cast<int>(signal);
  return copy;
}

// sigtimedwait, sigsuspend and pause.
long await_signal(SignalSet wanted, siginfo_t* info, Time deadline, const SignalSet* mask) {
  reach_snapshot();
  // The signal may well be that of a child's end, which would not wake the thread.
  if (process.outside_wait_limit > 0) refuse("a wait for a signal beside another process");
  schedule({layout::kKernelObjects, caller_site(), EventKind::SystemCall});
  const auto ready_at = [&] { return (pending_signals(asking_thread()) & wanted) != 0 ? kReady : kNever; };
  for (siginfo_t taken;;) {
    honour_cancellation();
    touch(Touch::Read, layout::kKernelObjects);
    if (take_pending_signal(wanted, taken)) {
      record_signal("sigwait", taken.si_signo);
      if (info != nullptr) *info = taken;
      return taken.si_signo;
    }
    extras_of(self()).awaited_signals = wanted;
    const long error = wait_until_ready(
        {.key = layout::kKernelObjects, .name = "a signal", .deadline = deadline, .mask = mask}, ready_at);
    extras_of(self()).awaited_signals = 0;
    if (error == -EINTR) honour_cancellation();
    if (error != 0) return error == -ETIMEDOUT ? -EAGAIN : error;
  }
}

// Started directly, a program may be waiting for its user.
bool only_outside_can_signal() {
  return is_direct() && run.threads_alive == 1 && pending_signals(self()) == 0;
}

}  // namespace

bool has_default_action(int signal) { return action_for(signal).handler == SIG_DFL; }

bool is_blocked_by_all(int signal) { return receiver_of(signal) == nullptr; }

bool would_be_lost(int signal) {
  return (signals_in(process.pending_signals) & signal_bit(signal)) != 0 ||
         (is_ignored(signal) && receiver_of(signal) != nullptr);
}

siginfo_t signal_from_here(int signal, int code) {
  siginfo_t info{.si_signo = signal, .si_code = code};
  info.si_pid = static_cast<pid_t>(process_id());
  info.si_uid = kernel(SYS_getuid);
  return info;
}

SignalSet pending_signals(Thread& thread) {
  return signals_in(extras_of(thread).pending_signals) | signals_in(process.pending_signals);
}

bool take_pending_signal(SignalSet among, siginfo_t& info) {
  for (QueuedSignal** link : {&extras_of(self()).pending_signals, &process.pending_signals}) {
    const SignalSet signals = signals_in(*link) & among;
    if (signals == 0) continue;
    while ((*link)->info.si_signo != std::countr_zero(signals) + 1) link = &(*link)->next;
    const QueuedSignal& taken = *std::exchange(*link, (*link)->next);
    touch(Touch::Write, layout::kKernelObjects);
    catch_up(self());
    if (run.races_possible) self().clock.join(taken.released);
    note_change();
    info = taken.info;
    return true;
  }
  return false;
}

void take_signals() {
  if (process.signals_sent == 0) return;
  for (siginfo_t info; take_pending_signal(~mask_of(self()), info);) act_on(info);
}

void queue_signal(Thread* target, const siginfo_t& info) {
  const int signal = info.si_signo;
  Thread* receiver = target != nullptr ? target : receiver_of(signal);
  if (receiver != nullptr && is_blocked_in(*receiver, signal)) receiver = nullptr;
  if (receiver != nullptr && is_ignored(signal)) return;
  QueuedSignal** link = target != nullptr ? &extras_of(*target).pending_signals : &process.pending_signals;
  for (; *link != nullptr && (signal >= kFirstQueuedSignal || (*link)->info.si_signo != signal);)
    link = &(*link)->next;
  if (*link == nullptr) {
    *link = new (scratch.allocate<QueuedSignal>()) QueuedSignal{info, {}, nullptr};
    ++process.signals_sent;
  }
  if (run.races_possible && info.si_code != SI_TIMER && info.si_code != SI_KERNEL) {
    (*link)->released.join(self().clock);
    advance(self());
  }
  run.progress.note(true);
  if (target != run.current) touch(Touch::Everything);
  wake_those_ready();
  // A timer's comes in the midst of a scheduling point.
  const bool takes_it_anyway =
      receiver == run.current && info.si_code != SI_TIMER && info.si_code != SI_KERNEL;
  if (receiver != nullptr && !takes_it_anyway) interrupt_to_run(*receiver, take_unexpected_signals);
}

long send_signal(Thread* target, const siginfo_t& info) {
  const int signal = info.si_signo;
  if (signal < 0 || signal >= NSIG) return -EINVAL;
  if (signal == 0) return 0;
  if (signal == SIGABRT) abort_program(false);
  reach_snapshot();
  // As the real kernel would have it, where all threads are one.
  if (target == nullptr && !settings.simulates_kernel && !is_blocked_in(self(), signal)) target = &self();
  if (target != run.current) schedule({layout::kKernelObjects, caller_site(), EventKind::SystemCall});
  forget_stores();
  record_signal("kill", signal);
  if (target == nullptr || !target->finished) queue_signal(target, info);
  if (target != nullptr || receiver_of(signal) == run.current) take_signals();
  return 0;
}

std::optional<long> emulate_signals(long number, const SystemArguments& arguments) {
  const auto first = static_cast<int>(arguments[0]);
  const auto second = static_cast<int>(arguments[1]);
  switch (number) {
    case SYS_rt_sigaction:
      return change_action(first, pointer_to<KernelSignalAction>(arguments[1]),
                           pointer_to<KernelSignalAction>(arguments[2]));
    case SYS_rt_sigprocmask:
      return set_mask(first, pointer_to<SignalSet>(arguments[1]), pointer_to<SignalSet>(arguments[2]));
    case SYS_rt_sigpending:
      touch(Touch::Read, layout::kKernelObjects);
      *pointer_to<SignalSet>(arguments[0]) = pending_signals(self()) & mask_of(self());
      return 0;
    case SYS_sigaltstack:
      if (arguments[1] != 0) *pointer_to<stack_t>(arguments[1]) = {nullptr, SS_DISABLE, 0};
      return 0;
    case SYS_tkill: return signal_thread(first, signal_from_here(second, SI_TKILL));
    case SYS_kill:
    case SYS_tgkill:
    case SYS_rt_sigqueueinfo:
    case SYS_rt_tgsigqueueinfo:
      if (first != kernel(SYS_getpid)) return std::nullopt;
      if (number == SYS_kill) return send_signal(nullptr, signal_from_here(second, SI_USER));
      if (number == SYS_rt_sigqueueinfo) return send_signal(nullptr, given_signal(second, arguments[2]));
      return signal_thread(second, number == SYS_tgkill
                                       ? signal_from_here(static_cast<int>(arguments[2]), SI_TKILL)
                                       : given_signal(arguments[2], arguments[3]));
    case SYS_pause:
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait:
      if (only_outside_can_signal()) return std::nullopt;
      if (number != SYS_rt_sigtimedwait)
        return await_signal(0, nullptr, kNever,
                            number == SYS_pause ? nullptr : pointer_to<SignalSet>(arguments[0]));
      return await_signal(*pointer_to<SignalSet>(arguments[0]), pointer_to<siginfo_t>(arguments[1]),
                          after_duration(pointer_to<timespec>(arguments[2])), nullptr);
    default: return std::nullopt;
  }
}

}  // namespace heddle::rt
