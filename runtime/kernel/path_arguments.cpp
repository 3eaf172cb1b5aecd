#include "kernel/path_arguments.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/system.h"

namespace heddle::rt {
namespace {

// The rows of one call are adjacent.
constexpr PathArgument kPathArguments[] = {
    {SYS_access, -1, 0, PathEffect::Looks, ""},
    {SYS_faccessat, 0, 1, PathEffect::Looks, ""},
    {SYS_faccessat2, 0, 1, PathEffect::Looks, ""},
    {SYS_stat, -1, 0, PathEffect::Looks, ""},
    {SYS_lstat, -1, 0, PathEffect::Looks, ""},
    {SYS_newfstatat, 0, 1, PathEffect::Looks, ""},
    {SYS_statx, 0, 1, PathEffect::Looks, ""},
    {SYS_statfs, -1, 0, PathEffect::Looks, ""},
    {SYS_readlink, -1, 0, PathEffect::Looks, ""},
    {SYS_readlinkat, 0, 1, PathEffect::Looks, ""},
    {SYS_getxattr, -1, 0, PathEffect::Looks, ""},
    {SYS_lgetxattr, -1, 0, PathEffect::Looks, ""},
    {SYS_listxattr, -1, 0, PathEffect::Looks, ""},
    {SYS_llistxattr, -1, 0, PathEffect::Looks, ""},
    {SYS_chdir, -1, 0, PathEffect::Looks, ""},
    {SYS_inotify_add_watch, -1, 1, PathEffect::Looks, ""},

    {SYS_open, -1, 0, PathEffect::Opens, "write to"},
    {SYS_openat, 0, 1, PathEffect::Opens, "write to"},

    {SYS_unlink, -1, 0, PathEffect::ChangesEntry, "remove"},
    {SYS_unlinkat, 0, 1, PathEffect::ChangesEntry, "remove"},
    {SYS_rmdir, -1, 0, PathEffect::ChangesEntry, "remove"},
    {SYS_mkdir, -1, 0, PathEffect::ChangesEntry, "create"},
    {SYS_mkdirat, 0, 1, PathEffect::ChangesEntry, "create"},
    {SYS_mknod, -1, 0, PathEffect::ChangesEntry, "create"},
    {SYS_mknodat, 0, 1, PathEffect::ChangesEntry, "create"},
    {SYS_symlink, -1, 1, PathEffect::ChangesEntry, "create"},
    {SYS_symlinkat, 1, 2, PathEffect::ChangesEntry, "create"},
    {SYS_rename, -1, 0, PathEffect::ChangesEntry, "move"},
    {SYS_rename, -1, 1, PathEffect::ChangesEntry, "replace"},
    {SYS_renameat, 0, 1, PathEffect::ChangesEntry, "move"},
    {SYS_renameat, 2, 3, PathEffect::ChangesEntry, "replace"},
    {SYS_renameat2, 0, 1, PathEffect::ChangesEntry, "move"},
    {SYS_renameat2, 2, 3, PathEffect::ChangesEntry, "replace"},
    // A hard link would be a way to write to its source.
    {SYS_link, -1, 0, PathEffect::ChangesFile, "link to"},
    {SYS_link, -1, 1, PathEffect::ChangesEntry, "create"},
    {SYS_linkat, 0, 1, PathEffect::ChangesFile, "link to"},
    {SYS_linkat, 2, 3, PathEffect::ChangesEntry, "create"},

    {SYS_creat, -1, 0, PathEffect::ChangesFile, "write to"},
    {SYS_truncate, -1, 0, PathEffect::ChangesFile, "truncate"},
    {SYS_chmod, -1, 0, PathEffect::ChangesFile, "change"},
    {SYS_fchmodat, 0, 1, PathEffect::ChangesFile, "change"},
    {SYS_chown, -1, 0, PathEffect::ChangesFile, "change"},
    {SYS_lchown, -1, 0, PathEffect::ChangesFile, "change"},
    {SYS_fchownat, 0, 1, PathEffect::ChangesFile, "change"},
    {SYS_utime, -1, 0, PathEffect::ChangesFile, "change"},
    {SYS_utimes, -1, 0, PathEffect::ChangesFile, "change"},
    {SYS_futimesat, 0, 1, PathEffect::ChangesFile, "change"},
    {SYS_utimensat, 0, 1, PathEffect::ChangesFile, "change"},
    {SYS_setxattr, -1, 0, PathEffect::ChangesFile, "change"},
    {SYS_lsetxattr, -1, 0, PathEffect::ChangesFile, "change"},
    {SYS_removexattr, -1, 0, PathEffect::ChangesFile, "change"},
    {SYS_lremovexattr, -1, 0, PathEffect::ChangesFile, "change"},
};

}  // namespace

std::span<const PathArgument> path_arguments(long call) {
  const PathArgument* first = std::ranges::find(kPathArguments, call, &PathArgument::call);
  return {first, std::find_if(first, std::end(kPathArguments),
                              [&](const PathArgument& argument) { return argument.call != call; })};
}

const char* path_in(const SystemArguments& arguments, const PathArgument& argument) {
  const long path = arguments[argument.path];
  const long result = kernel(SYS_access, path, F_OK);
  return result == -EFAULT ? nullptr : pointer_to<char>(path);
}

int folder_in(const SystemArguments& arguments, const PathArgument& argument) {
  return argument.folder < 0 ? AT_FDCWD : static_cast<int>(arguments[argument.folder]);
}

}  // namespace heddle::rt
