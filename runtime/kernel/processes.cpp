#include "kernel/processes.h"

#include <sched.h>
#include <sys/wait.h>

#include <cerrno>

#include "kernel/descriptors.h"
#include "kernel/process_id.h"
#include "kernel/trap.h"
#include "threads/lifecycle.h"

namespace heddle::rt {
namespace {

constexpr Time kChildWaitLimit = 5 * kSecond;

long start_child(SystemArguments arguments, Interrupted* caller) {
  const long stack = arguments[1];
  if ((arguments[0] & CLONE_THREAD) != 0 || (stack != 0 && caller == nullptr)) {
    refuse("a thread that was not started by pthread_create");
  }
  // A child that shared this memory would return through the handler's frame and overwrite it. With a copy of
  // its own, posix_spawn learns of a failed exec only by the exit status 127.
  const bool only_execs = (arguments[0] & CLONE_VFORK) != 0;
  arguments[0] &= ~(CLONE_VM | CLONE_VFORK);
  arguments[1] = 0;
  process.outside_wait_limit = kChildWaitLimit;
  note_parent_id();
  const long child = raw_system_call(SYS_clone, arguments);
  if (child != 0) return child;

  if (stack != 0) caller->set_stack_pointer(stack);
  reveal_process_id();
  leave_search();
  abandon_other_threads();
  if (!only_execs) trap_system_calls();
  return 0;
}

long await_child(long number, const SystemArguments& arguments) {
  const auto child = static_cast<int>(arguments[0]);
  const long options = arguments[number == SYS_wait4 ? 2 : 3];
  SystemArguments peek{arguments[0], arguments[1], 0, options | WNOHANG | WNOWAIT};
  if (number == SYS_wait4) {
    peek = {child > 0     ? P_PID
            : child == -1 ? P_ALL
                          : P_PGID,
            child < 0 ? -child : child, 0, peek[3] | WEXITED};
  }
  const auto has_changed = [](void* call) {
    const auto& asked = *static_cast<SystemArguments*>(call);
    siginfo_t info{};
    return kernel(SYS_waitid, asked[0], asked[1], &info, asked[3], 0) != 0 || info.si_pid != 0;
  };
  while ((options & WNOHANG) == 0 && !block_until(has_changed, &peek, kNever)) {
  }
  return raw_system_call(number, arguments);
}

}  // namespace

std::optional<long> manage_processes(long number, const SystemArguments& arguments, Interrupted* caller) {
  switch (number) {
    case SYS_fork: return start_child({SIGCHLD}, caller);
    case SYS_vfork: return start_child({SIGCHLD | CLONE_VFORK}, caller);
    case SYS_clone: return start_child(arguments, caller);
    case SYS_clone3: return -ENOSYS;  // libc then uses clone.
    case SYS_wait4:
    case SYS_waitid: return await_child(number, arguments);
    default: return std::nullopt;
  }
}

}  // namespace heddle::rt
