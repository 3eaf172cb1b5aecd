#include "kernel/confinement.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <string>

#include "base/text.h"
#include "kernel/landlock.h"
#include "kernel/path_arguments.h"
#include "kernel/private_folder.h"
#include "kernel/trap.h"
#include "world/execution.h"

namespace heddle::rt {
namespace {

constexpr rlim_t kLargestFile = rlim_t{1} << 30;

const char* private_path;

[[noreturn]] void refuse_attempt(std::string_view what) {
  fail(Ending::Uncontrolled, caller_site(), Text() << "it tries to " << what, {.refused = true});
}

enum class Change : uint8_t { Any, OnlyAppends };

void require_inside(Location location, const char* verb, std::string_view what, Change change = Change::Any) {
  if (location == Location::Outside)
    refuse_attempt(Text() << verb << " " << what << ", outside its private folder");
  // Such a folder is not restored, so what this execution sees there depends on those before it.
  run.results_unreliable |= location == Location::Allowed && change == Change::Any;
}

bool is_harmless_device(const struct stat& status) {
  return S_ISCHR(status.st_mode) && std::ranges::any_of(kHarmlessDevices, [&](const char* path) {
           struct stat device{};
           return kernel(SYS_stat, path, &device) == 0 && device.st_rdev == status.st_rdev;
         });
}

std::optional<long> check_open(int folder, const char* path, long flags, long mode) {
  const std::string_view name = path;
  // tmpfile ignores TMPDIR. The file has no name, so it makes no difference where it is.
  if ((flags & O_TMPFILE) == O_TMPFILE) return kernel(SYS_open, private_path, flags, mode);
  if (name == "/dev/stdout" || name == "/dev/stderr") return kernel(SYS_open, "/dev/null", O_RDWR);

  struct stat status{};
  const bool exists = kernel(SYS_newfstatat, folder, path, &status, 0) == 0;
  // Merely opening a pipe or a device can disturb whoever is at its other end.
  const bool is_special = exists && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
  const bool writes = (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) != O_RDONLY;
  if (is_special ? is_harmless_device(status) : !writes) return std::nullopt;
  const bool only_appends = (flags & (O_ACCMODE | O_APPEND | O_TRUNC | O_EXCL)) == (O_WRONLY | O_APPEND);
  require_inside(locate_path(folder, name, LastLink::Followed), writes ? "write to" : "open", name,
                 only_appends ? Change::OnlyAppends : Change::Any);
  return std::nullopt;
}

std::optional<long> check_path(const SystemArguments& arguments, const PathArgument& argument) {
  if (argument.effect == PathEffect::Looks) return std::nullopt;
  const int folder = folder_in(arguments, argument);
  const char* path = path_in(arguments, argument);
  if (path == nullptr || *path == '\0') {
    // A few calls then mean the descriptor itself, and the others fail.
    if (argument.effect == PathEffect::ChangesFile)
      require_inside(locate_descriptor(folder), argument.verb, "an open file");
    return std::nullopt;
  }
  if (argument.effect == PathEffect::Opens)
    return check_open(folder, path, arguments[argument.path + 1], arguments[argument.path + 2]);

  // To make a path, programs try to create each folder along it.
  const bool makes_folder = argument.call == SYS_mkdir || argument.call == SYS_mkdirat;
  if (makes_folder && kernel(SYS_faccessat, folder, path, F_OK) == 0) return -EEXIST;
  if (argument.call == SYS_mknod || argument.call == SYS_mknodat) {
    const long mode = arguments[argument.path + 1];
    if (S_ISCHR(mode) || S_ISBLK(mode)) refuse_attempt(Text() << "create the device " << path);
  }
  require_inside(locate_path(folder, path, LastLink::NotFollowed), argument.verb, path);
  if (argument.effect == PathEffect::ChangesFile)
    require_inside(locate_path(folder, path, LastLink::Followed), argument.verb, path);
  return std::nullopt;
}

// These need no descriptor that was opened for writing, or could reach the standard streams.
bool changes_open_file(long number, const SystemArguments& arguments) {
  constexpr int kLocks[] = {F_SETLK, F_SETLKW, F_OFD_SETLK, F_OFD_SETLKW};
  constexpr long kCalls[] = {SYS_fchmod, SYS_fchown,    SYS_fsetxattr, SYS_fremovexattr,
                             SYS_flock,  SYS_ftruncate, SYS_fallocate};
  return number == SYS_fcntl ? std::ranges::count(kLocks, static_cast<int>(arguments[1])) > 0
                             : std::ranges::count(kCalls, number) > 0;
}

// They affect only this process, or go through a descriptor that was checked when it was opened.
constexpr long kHarmlessCalls[] = {
    // Descriptors
    SYS_read, SYS_readv, SYS_pread64, SYS_preadv, SYS_preadv2, SYS_write, SYS_writev, SYS_pwrite64,
    SYS_pwritev, SYS_pwritev2, SYS_lseek, SYS_close, SYS_close_range, SYS_dup, SYS_dup2, SYS_dup3,
    SYS_sync_file_range, SYS_getdents, SYS_getdents64, SYS_sendfile, SYS_copy_file_range, SYS_splice, SYS_tee,
    SYS_fadvise64, SYS_readahead, SYS_fstatfs, SYS_fgetxattr, SYS_flistxattr, SYS_fchdir,
    // Kernel objects without a name
    SYS_pipe, SYS_pipe2, SYS_socketpair, SYS_eventfd, SYS_eventfd2, SYS_memfd_create, SYS_timerfd_create,
    SYS_timerfd_settime, SYS_timerfd_gettime, SYS_inotify_init, SYS_inotify_init1, SYS_inotify_rm_watch,
    SYS_epoll_create, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_wait, SYS_epoll_pwait, SYS_epoll_pwait2,
    SYS_poll, SYS_ppoll, SYS_select, SYS_pselect6,
    // Sockets, none of which can be bound or connected
    SYS_recvfrom, SYS_recvmsg, SYS_recvmmsg, SYS_getsockopt, SYS_getsockname, SYS_getpeername, SYS_shutdown,
    // Memory
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_msync, SYS_mincore, SYS_mlock, SYS_mlock2,
    SYS_munlock, SYS_mbind, SYS_get_mempolicy, SYS_set_mempolicy,
    // The process itself
    SYS_umask, SYS_alarm, SYS_time, SYS_gettimeofday, SYS_getcpu, SYS_getpgid, SYS_getpgrp, SYS_getsid,
    SYS_getgroups, SYS_getresuid, SYS_getresgid, SYS_capget, SYS_sched_getattr, SYS_rt_sigpending, SYS_wait4,
    SYS_waitid};

bool is_harmless(long number, const SystemArguments& arguments) {
  const auto is_any_of = [&](size_t index, std::initializer_list<int> values, int mask = -1) {
    return std::ranges::count(values, static_cast<int>(arguments[index]) & mask) > 0;
  };
  switch (number) {
    case SYS_ioctl: return is_any_of(1, {FIONBIO, FIONREAD, FIOCLEX, FIONCLEX});
    case SYS_fcntl:
      return is_any_of(1, {F_DUPFD, F_DUPFD_CLOEXEC, F_SETFD, F_SETFL, F_GETLK, F_OFD_GETLK, F_GETPIPE_SZ,
                           F_SETPIPE_SZ, F_GET_SEALS, F_ADD_SEALS});
    case SYS_madvise: return arguments[2] < MADV_HWPOISON;
    // Sockets of other kinds reach the network, or the kernel's settings, without being connected.
    case SYS_socket:
      return is_any_of(0, {AF_UNIX, AF_INET, AF_INET6}) &&
             is_any_of(1, {SOCK_STREAM, SOCK_DGRAM}, ~(SOCK_CLOEXEC | SOCK_NONBLOCK));
    case SYS_setsockopt:
      return is_any_of(1, {SOL_SOCKET, IPPROTO_TCP}) ||
             (is_any_of(1, {IPPROTO_IPV6}) && is_any_of(2, {IPV6_V6ONLY}));
    case SYS_sendto: return arguments[4] == 0;
    case SYS_sendmsg: return pointer_to<msghdr>(arguments[1])->msg_name == nullptr;
    case SYS_prlimit64:
      return arguments[0] == 0 && is_any_of(1, {RLIMIT_NOFILE, RLIMIT_STACK, RLIMIT_MEMLOCK});
    default: return std::ranges::count(kHarmlessCalls, number) > 0;
  }
}

Text describe_attempt(long number) {
  switch (number) {
    case SYS_fork:
    case SYS_vfork:
    case SYS_clone:
    case SYS_clone3:
    case SYS_execve:
    case SYS_execveat: return Text() << "start a program";
    case SYS_kill:
    case SYS_tkill:
    case SYS_tgkill:
    case SYS_rt_sigqueueinfo:
    case SYS_pidfd_send_signal: return Text() << "signal another process";
    case SYS_socket:
    case SYS_connect:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendmmsg: return Text() << "open a connection";
    case SYS_bind:
    case SYS_listen:
    case SYS_accept:
    case SYS_accept4: return Text() << "accept connections";
    default: return Text() << "call " << system_call_name(number) << ", which could affect other processes";
  }
}

// Appends it only if `is_required`. Not with setenv, which would move the program's first heap blocks.
void point_variable_at_private_folder(char** environment, std::string_view prefix, bool is_required) {
  char** entry = environment;
  while (*entry != nullptr && !std::string_view(*entry).starts_with(prefix)) ++entry;
  if (*entry != nullptr || is_required)
    *entry = (new std::string(std::string(prefix) + private_path))->data();
}

}  // namespace

void confine(const Confinement& confinement, char** environment, int own_descriptor) {
  // What the user's shell left open must not be written to by number.
  if (own_descriptor > 3) kernel(SYS_close_range, 3, own_descriptor - 1, 0);
  if (kernel(SYS_close_range, std::max(own_descriptor + 1, 3), ~0U, 0) != 0)
    fatal("cannot close inherited descriptors, so no generated test is run");
  private_path = enter_private_folder(confinement);
  point_variable_at_private_folder(environment, "HOME=", false);
  point_variable_at_private_folder(environment, "TMPDIR=", true);

  const rlimit file_size{kLargestFile, kLargestFile};
  kernel(SYS_setrlimit, RLIMIT_FSIZE, &file_size);
  const KernelSignalAction ignore{.handler = reinterpret_cast<void*>(SIG_IGN)};
  kernel(SYS_rt_sigaction, SIGXFSZ, &ignore, 0, sizeof ignore.mask);
  restrict_with_landlock(confinement);
}

bool is_confined() { return private_path != nullptr; }

std::string_view private_folder_path() { return is_confined() ? private_path : ""; }

bool may_use_private_folder(long number, const SystemArguments& arguments) {
  return is_confined() && std::ranges::any_of(path_arguments(number), [&](const PathArgument& argument) {
           const char* path = path_in(arguments, argument);
           return path != nullptr && *path != '\0' &&
                  (*path != '/' || std::string_view(path).starts_with(private_path));
         });
}

std::optional<long> enforce_confinement(long number, const SystemArguments& arguments) {
  if (!is_confined()) return std::nullopt;
  // Their callers fall back on the older calls.
  constexpr long kFchmodat2 = 452;
  if (number == SYS_openat2 || number == kFchmodat2) return -ENOSYS;
  // Nothing that a test writes has to outlast it.
  if (number == SYS_fsync || number == SYS_fdatasync)
    return std::min(kernel(SYS_fcntl, arguments[0], F_GETFD), 0L);

  const std::span<const PathArgument> paths = path_arguments(number);
  for (const PathArgument& argument : paths) {
    if (const std::optional<long> result = check_path(arguments, argument)) return result;
  }
  if (changes_open_file(number, arguments)) {
    require_inside(locate_descriptor(static_cast<int>(arguments[0])), "change or lock", "an open file");
  } else if (paths.empty() && !is_harmless(number, arguments)) {
    refuse_attempt(describe_attempt(number));
  }
  return std::nullopt;
}

}  // namespace heddle::rt
