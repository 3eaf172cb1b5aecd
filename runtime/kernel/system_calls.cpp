// What becomes of each system call.
#include <fcntl.h>
#include <linux/membarrier.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <cerrno>
#include <cstring>
#include <optional>

#include "base/text.h"
#include "kernel/confinement.h"
#include "kernel/descriptors.h"
#include "kernel/early_reads.h"
#include "kernel/futex.h"
#include "kernel/machine_model.h"
#include "kernel/process_id.h"
#include "kernel/processes.h"
#include "kernel/signal_timers.h"
#include "kernel/signals.h"
#include "kernel/simulated/kernel.h"
#include "kernel/timer_descriptors.h"
#include "kernel/trap.h"
#include "memory/happens_before.h"
#include "schedule/context.h"
#include "schedule/scheduler.h"
#include "schedule/waiting.h"
#include "threads/cancellation.h"
#include "threads/lifecycle.h"
#include "world/conflicts.h"
#include "world/findings.h"
#include "world/recorder.h"

namespace heddle::rt {
namespace {

using Emulated = std::optional<long>;

const char* call_in_kernel;

long fence_all_threads(long command) {
  constexpr long kFences = MEMBARRIER_CMD_GLOBAL | MEMBARRIER_CMD_GLOBAL_EXPEDITED |
                           MEMBARRIER_CMD_PRIVATE_EXPEDITED | MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE;
  constexpr long kFencesAndRegistrations = 0x7f;
  if (command == MEMBARRIER_CMD_QUERY) return kFencesAndRegistrations;
  if ((command & kFences) == 0 || run.threads_created == 0) return 0;
  schedule({0, caller_site(), EventKind::Fence});
  touch(Touch::Everything);
  if (run.races_possible) order_all_threads();
  return 0;
}

Emulated name_thread(int operation, char* name) {
  auto& stored = extras_of(self()).name;
  if (operation == PR_SET_NAME) return set_thread_name(self(), {name, strnlen(name, sizeof stored)}), 0;
  if (operation != PR_GET_NAME || stored[0] == '\0') return std::nullopt;
  std::ranges::copy(stored, name);
  return 0;
}

Emulated emulate_threads(long number, const SystemArguments& arguments) {
  switch (number) {
    case SYS_futex: return futex(arguments);
    case SYS_sched_yield: yield(caller_site()); return 0;
    case SYS_gettid: return thread_number(self());
    case SYS_exit: finish_thread(nullptr);
    case SYS_exit_group: halt_program(static_cast<int>(arguments[0]));
    case SYS_prctl: return name_thread(static_cast<int>(arguments[0]), pointer_to<char>(arguments[1]));
    case SYS_membarrier: return fence_all_threads(arguments[0]);
    // The scheduler has no priorities.
    case SYS_sched_setaffinity:
    case SYS_sched_setscheduler:
    case SYS_sched_setparam:
    case SYS_setpriority: return 0;
    default: return std::nullopt;
  }
}

Emulated emulate_machine(long number, const SystemArguments& arguments) {
  switch (number) {
    case SYS_nanosleep:
      return sleep_on_clock(CLOCK_MONOTONIC, 0, pointer_to<timespec>(arguments[0]),
                            pointer_to<timespec>(arguments[1]));
    case SYS_clock_nanosleep:
      return sleep_on_clock(static_cast<clockid_t>(arguments[0]), static_cast<int>(arguments[1]),
                            pointer_to<timespec>(arguments[2]), pointer_to<timespec>(arguments[3]));
    case SYS_clock_gettime:
      if (!is_clock(static_cast<clockid_t>(arguments[0]))) return -EINVAL;
      *pointer_to<timespec>(arguments[1]) = clock_time(static_cast<clockid_t>(arguments[0]));
      return 0;
    // Many kernels lack it or forbid it, so programs can do without.
    case SYS_io_uring_setup: return is_direct() ? std::nullopt : Emulated(-ENOSYS);
    case SYS_getcpu:
      return locate_thread(pointer_to<unsigned>(arguments[0]), pointer_to<unsigned>(arguments[1]));
    case SYS_getrandom: fill_randomly(pointer_to<void>(arguments[0]), arguments[1]); return arguments[1];
    case SYS_sched_getaffinity:
      *static_cast<uint64_t*>(std::memset(pointer_to<void>(arguments[2]), 0, arguments[1])) =
          (1 << kProcessors) - 1;
      return sizeof(uint64_t);
    default: return std::nullopt;
  }
}

// These neither change the kernel's state nor block.
bool only_looks(long number, const SystemArguments& arguments) {
  switch (number) {
    case SYS_access:
    case SYS_faccessat:
    case SYS_faccessat2:
    case SYS_stat:
    case SYS_lstat:
    case SYS_fstat:
    case SYS_newfstatat:
    case SYS_statx:
    case SYS_readlink:
    case SYS_readlinkat:
    case SYS_getcwd:
    case SYS_getuid:
    case SYS_geteuid:
    case SYS_getgid:
    case SYS_getegid:
    case SYS_getgroups:
    case SYS_getresuid:
    case SYS_getresgid:
    case SYS_getrusage:
    case SYS_getrlimit:
    case SYS_getpriority:
    case SYS_clock_getres:
    case SYS_sched_getparam:
    case SYS_sched_getscheduler:
    case SYS_sched_get_priority_min:
    case SYS_sched_get_priority_max:
    case SYS_sysinfo:
    case SYS_times:
    case SYS_uname: return true;
    case SYS_prlimit64: return arguments[2] == 0;
    case SYS_prctl: return arguments[0] == PR_GET_NAME;
    case SYS_ioctl: return arguments[1] == TCGETS || arguments[1] == TIOCGWINSZ;
    case SYS_fcntl: return arguments[1] == F_GETFD || arguments[1] == F_GETFL;
    default: return false;
  }
}

// The kernel would act on its own time, or replace the runtime.
bool is_beyond_control(long number) {
  switch (number) {
    case SYS_execve:
    case SYS_execveat: return !is_confined();  // Which refuses them in its own words.
    case SYS_signalfd4:
    case SYS_io_setup:
    case SYS_futex_waitv: return true;
    default: return false;
  }
}

// These need a fork, but the simulated kernel can stay.
bool leaves_files_alone(long number, const SystemArguments& arguments) {
  constexpr long kCalls[] = {SYS_brk,        SYS_mlock,   SYS_mlock2,  SYS_munlock,       SYS_mlockall,
                             SYS_munlockall, SYS_mincore, SYS_mbind,   SYS_get_mempolicy, SYS_set_mempolicy,
                             SYS_prctl,      SYS_getpgid, SYS_getpgrp, SYS_getsid,        SYS_sched_getattr,
                             SYS_capget,     SYS_wait4,   SYS_waitid};
  if (number == SYS_prlimit64) return arguments[2] == 0 || static_cast<int>(arguments[1]) != RLIMIT_NOFILE;
  return std::ranges::count(kCalls, number) > 0 || only_looks(number, arguments);
}

long change_kernel_state(long number, const SystemArguments& given, Interrupted* caller) {
  if (is_worker() && is_beyond_control(number)) refuse(system_call_name(number));
  if (!leaves_files_alone(number, given)) require_real_kernel(system_call_name(number));
  require_isolation(system_call_name(number));
  forget_stores();
  // Only now, since this may have become another process.
  const SystemArguments arguments = with_real_process_id(number, given);
  record(EventKind::SystemCall, 0, caller_site(), number);
  if (!only_looks(number, arguments)) {
    if (const Emulated result = enforce_confinement(number, arguments)) return *result;
  }
  if (const Emulated result = manage_processes(number, arguments, caller)) return *result;
  if (const Emulated result = transfer_data(number, arguments)) return *result;

  call_in_kernel = system_call_name(number);
  const Emulated of_timer = manage_timer_descriptors(number, arguments);
  const long result = of_timer ? *of_timer : raw_system_call(number, arguments);
  call_in_kernel = nullptr;
  if (result >= 0) note_descriptor_change(number, arguments, result);
  if ((number == SYS_munmap && result == 0) || (number == SYS_mremap && result > 0 && result != arguments[0]))
    forget_range(arguments[0], arguments[1]);
  return result;
}

}  // namespace

long system_call(long number, const SystemArguments& given, Origin origin, Interrupted* caller) {
  if (run.passthrough) return raw_system_call(number, given);
  if (process.refuses_new_files && number == SYS_openat && (given[2] & O_CREAT) != 0) return -EACCES;
  // Also where the output is only captured.
  if (origin != Origin::Trap && (number == SYS_write || number == SYS_writev)) honour_cancellation();
  if (const Emulated result = emulate_streams(number, given)) return *result;
  if (snapshot_is_reached()) {
    if (const Emulated result = simulated::make_call(number, given, origin)) return *result;
  }
  const SystemArguments arguments = with_real_process_id(number, given);
  for (const auto emulate : {emulate_threads, emulate_machine, emulate_process_id, emulate_signals,
                             emulate_signal_timers, read_early}) {
    if (const Emulated result = emulate(number, arguments)) return *result;
  }
  if (may_use_private_folder(number, arguments) && snapshot_is_reached()) {
    if (settings.findings != nullptr) settings.findings->response().used_private_folder = true;
    schedule_file_call();
    return change_kernel_state(number, given, caller);
  }
  if (only_looks(number, arguments)) {
    // The kernel cannot write to a page that the snapshot protects, but in a fork none is.
    const long result = raw_system_call(number, arguments);
    if (result != -EFAULT) return result;
  }
  // The first call that changes anything, which therefore comes just after the snapshot.
  if (const Emulated result = simulated::make_call(number, given, origin)) return *result;
  return change_kernel_state(number, given, caller);
}

const char* system_call_name(long number) {
  switch (number) {
#define HEDDLE_SYSTEM_CALL(name) \
  case __NR_##name: return #name;
#include "system_call_names.inc"
#undef HEDDLE_SYSTEM_CALL
    default: return "an unknown system call";
  }
}

const char* blocking_system_call() { return call_in_kernel; }

void refuse(const char* what) {
  fail(Ending::Uncontrolled, caller_site(), Text() << "the scheduler cannot control " << what);
}

}  // namespace heddle::rt
