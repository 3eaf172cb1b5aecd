// Calls that read and change a file's status.
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "kernel/simulated/calls.h"
#include "kernel/simulated/inherited.h"
#include "kernel/simulated/paths.h"
#include "kernel/simulated/table.h"

namespace heddle::rt::simulated {
namespace {

using Path = const char*;

long describe_node(const Node& node, struct stat& status) {
  node.look();
  status = node.status;
  if (node.has_real_content) return 0;
  status.st_size = static_cast<long>(node.is_folder() ? kPageSize : node.size());
  status.st_blocks = round_up(status.st_size, kPageSize) / 512;
  return 0;
}

long get_status(int start, Path path, struct stat* status, int flags) {
  if (status == nullptr) return -EFAULT;
  if ((flags & AT_EMPTY_PATH) != 0 && (path == nullptr || *path == '\0') && start != AT_FDCWD) {
    OpenFile* file = use_descriptor(start);
    if (file == nullptr) return -EBADF;
    if (file->node != nullptr) return describe_node(*file->node, *status);
    file->describe(*status);
    return 0;
  }
  const Place place = find_node(start, path, flags);
  return place.error != 0 ? place.error : describe_node(*place.node, *status);
}

long get_extended_status(int start, Path path, int flags, unsigned /*wanted*/, struct statx* extended) {
  struct stat status{};
  if (const long error = get_status(start, path, &status, flags)) return error;
  if (extended == nullptr) return -EFAULT;
  const auto time = [](timespec at) { return statx_timestamp{at.tv_sec, static_cast<uint32_t>(at.tv_nsec)}; };
  *extended = {.stx_mask = STATX_BASIC_STATS,
               .stx_blksize = static_cast<uint32_t>(status.st_blksize),
               .stx_nlink = static_cast<uint32_t>(status.st_nlink),
               .stx_uid = status.st_uid,
               .stx_gid = status.st_gid,
               .stx_mode = static_cast<uint16_t>(status.st_mode),
               .stx_ino = status.st_ino,
               .stx_size = static_cast<uint64_t>(status.st_size),
               .stx_blocks = static_cast<uint64_t>(status.st_blocks),
               .stx_atime = time(status.st_atim),
               .stx_ctime = time(status.st_ctim),
               .stx_mtime = time(status.st_mtim),
               .stx_rdev_major = major(status.st_rdev),
               .stx_rdev_minor = minor(status.st_rdev),
               .stx_dev_major = major(status.st_dev),
               .stx_dev_minor = minor(status.st_dev)};
  return 0;
}

// That of the nearest real folder.
long describe_file_system(const Place& place, struct statfs* status) {
  if (place.error != 0) return place.error;
  const Node* node = place.node->real != nullptr ? place.node
                     : place.folder != nullptr   ? place.folder
                                                 : &working_folder();
  while (node->real == nullptr) node = node->parent;
  struct statfs real{};
  const long result = kernel(SYS_statfs, node->real->path().c_str(), &real);
  *status = real;
  return result;
}

long check_access(int start, Path path, int mode, int flags) {
  if ((mode & ~(R_OK | W_OK | X_OK)) != 0) return -EINVAL;
  const Place place = find_node(start, path, flags);
  if (place.error != 0 || mode == F_OK) return place.error;
  place.node->look();
  return place.node->check_access(mode);
}

long change_status(int start, Path path, int flags, auto change) {
  const Place place = find_node(start, path, flags);
  if (place.error != 0) return place.error;
  Node& node = *place.node;
  node.require_changeable();
  if (real_process().user != 0 && node.status.st_uid != real_process().user)
    cannot_simulate("on another user's file");
  node.change();
  node.status.st_ctim = time_of_change();
  change(node);
  return 0;
}

long change_mode(int start, Path path, mode_t mode, int flags) {
  return change_status(start, path, flags, [&](Node& node) {
    node.status.st_mode = (node.status.st_mode & S_IFMT) | (mode & 07777);
    node.has_real_owner = false;
  });
}

long change_owner(int start, Path path, uid_t user, gid_t group, int flags) {
  return change_status(start, path, flags, [&](Node& node) {
    if (user == static_cast<uid_t>(-1)) user = node.status.st_uid;
    if (group == static_cast<gid_t>(-1)) group = node.status.st_gid;
    if (user == node.status.st_uid && group == node.status.st_gid) return;
    if (real_process().user != 0) cannot_simulate("to another owner");
    node.status.st_uid = user;
    node.status.st_gid = group;
    node.has_real_owner = false;
  });
}

long change_times(int start, Path path, const timespec* times, int flags) {
  return change_status(start, path, path == nullptr ? AT_EMPTY_PATH : flags, [&](Node& node) {
    for (timespec* time : {&node.status.st_atim, &node.status.st_mtim}) {
      const timespec given = times != nullptr ? *times++ : timespec{0, UTIME_NOW};
      if (given.tv_nsec != UTIME_OMIT) *time = given.tv_nsec == UTIME_NOW ? time_of_change() : given;
    }
  });
}

long set_creation_mask(mode_t mask) {
  touch(Touch::Everything);
  const int old = std::exchange(state().creation_mask, mask & 0777);
  return old >= 0 ? old : real_process().creation_mask;
}

}  // namespace

Calls attribute_calls() {
  using Status = struct stat*;
  static constexpr Call kCalls[] = {
      call<get_status>(SYS_newfstatat),
      call<[](Path path, Status status) { return get_status(AT_FDCWD, path, status, 0); }>(SYS_stat),
      call<[](Path path, Status status) { return get_status(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW); }>(
          SYS_lstat),
      call<[](int descriptor, Status status) {
        return descriptor < 0 ? -EBADF : get_status(descriptor, "", status, AT_EMPTY_PATH);
      }>(SYS_fstat, kOnDescriptor),
      call<get_extended_status>(SYS_statx),
      call<[](Path path, struct statfs* status) {
        return describe_file_system(find_node(AT_FDCWD, path, 0), status);
      }>(SYS_statfs),
      call<[](int descriptor, struct statfs* status) {
        return describe_file_system(find_node(descriptor, "", AT_EMPTY_PATH), status);
      }>(SYS_fstatfs, kOnDescriptor),
      call<check_access>(SYS_faccessat2),
      call<[](int start, Path path, int mode) { return check_access(start, path, mode, 0); }>(SYS_faccessat),
      call<[](Path path, int mode) { return check_access(AT_FDCWD, path, mode, 0); }>(SYS_access),
      call<[](int start, Path path, mode_t mode) { return change_mode(start, path, mode, 0); }>(SYS_fchmodat),
      call<[](Path path, mode_t mode) { return change_mode(AT_FDCWD, path, mode, 0); }>(SYS_chmod),
      call<[](int descriptor, mode_t mode) { return change_mode(descriptor, "", mode, AT_EMPTY_PATH); }>(
          SYS_fchmod, kOnDescriptor),
      call<change_owner>(SYS_fchownat),
      call<[](Path path, uid_t user, gid_t group) { return change_owner(AT_FDCWD, path, user, group, 0); }>(
          SYS_chown),
      call<[](Path path, uid_t user, gid_t group) {
        return change_owner(AT_FDCWD, path, user, group, AT_SYMLINK_NOFOLLOW);
      }>(SYS_lchown),
      call<[](int descriptor, uid_t user, gid_t group) {
        return change_owner(descriptor, "", user, group, AT_EMPTY_PATH);
      }>(SYS_fchown, kOnDescriptor),
      call<change_times>(SYS_utimensat),
      call<set_creation_mask>(SYS_umask),
  };
  return kCalls;
}

}  // namespace heddle::rt::simulated
