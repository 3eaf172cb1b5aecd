// Calls that make, move and remove names in folders.
#include <unistd.h>

#include <cstdio>

#include "kernel/simulated/calls.h"
#include "kernel/simulated/open_file.h"
#include "kernel/simulated/paths.h"

namespace heddle::rt::simulated {
namespace {

long check_new_name(const Place& place, bool is_folder) {
  if (place.error != 0) return place.error;
  if (place.node != nullptr) return -EEXIST;
  return place.ends_in_slash && !is_folder ? -ENOENT : check_changeable(place);
}

long make_folder(int start, const char* path, mode_t mode) {
  const Place place = find_place(start, path);
  if (const long error = check_new_name(place, true)) return error;
  create_node(place, S_IFDIR | (mode & 01777));
  return 0;
}

long make_symbolic_link(const char* given, int start, const char* path) {
  if (given == nullptr) return -EFAULT;
  const std::string_view target = given;
  if (target.empty()) return -ENOENT;
  const Place place = find_place(start, path);
  if (const long error = check_new_name(place, false)) return error;
  target.copy(create_node(place, S_IFLNK | 0777).content.extend(target.size()), target.size());
  return 0;
}

long make_hard_link(int old_start, const char* old_path, int start, const char* path, int flags) {
  if ((flags & ~(AT_SYMLINK_FOLLOW | AT_EMPTY_PATH)) != 0) return -EINVAL;
  const Place old =
      find_node(old_start, old_path, (flags & AT_SYMLINK_FOLLOW) != 0 ? flags : flags | AT_SYMLINK_NOFOLLOW);
  if (old.error != 0) return old.error;
  const Place place = find_place(start, path);
  if (const long error = check_new_name(place, false)) return error;
  old.node->require_changeable();
  if (old.node->status.st_dev != place.folder->status.st_dev) return -EXDEV;
  if (old.node->is_folder()) return -EPERM;
  old.node->change();
  ++old.node->status.st_nlink;
  place.folder->set_entry(*place.entry, old.node);
  return 0;
}

void lose_name(Node& node) {
  node.change();
  node.status.st_nlink = node.is_folder() ? 0 : node.status.st_nlink - 1;
  node.release_if_unused();
}

long remove_name(int start, const char* path, int flags) {
  if ((flags & ~AT_REMOVEDIR) != 0) return -EINVAL;
  const Place place = find_place(start, path);
  if (place.error != 0) return place.error;
  if (place.entry == nullptr)
    return flags == 0 ? -EISDIR : place.last == "." ? -EINVAL : place.last == ".." ? -ENOTEMPTY : -EBUSY;
  if (place.node == nullptr) return -ENOENT;
  if (const long error = check_changeable(place)) return error;
  if (place.node->is_folder() && flags == 0) return -EISDIR;
  if (!place.node->is_folder() && (flags != 0 || place.ends_in_slash)) return -ENOTDIR;
  if (place.node->is_folder() && !place.node->is_empty_folder()) return -ENOTEMPTY;
  place.folder->set_entry(*place.entry, nullptr);
  lose_name(*place.node);
  return 0;
}

bool lies_in(const Node* folder, const Node* ancestor) {
  while (folder != ancestor && folder != folder->parent) folder = folder->parent;
  return folder == ancestor;
}

long check_move(const Place& from, const Place& to, unsigned flags) {
  if (from.folder->status.st_dev != to.folder->status.st_dev) return -EXDEV;
  if (from.entry == nullptr) return -EBUSY;
  if (to.entry == nullptr) return flags == RENAME_NOREPLACE ? -EEXIST : -EBUSY;
  if (from.node == nullptr || (flags == RENAME_EXCHANGE && to.node == nullptr)) return -ENOENT;
  if (flags == RENAME_NOREPLACE && to.node != nullptr) return -EEXIST;
  const Node* named_by_target = flags == RENAME_EXCHANGE ? to.node : from.node;
  if ((from.ends_in_slash && !from.node->is_folder()) || (to.ends_in_slash && !named_by_target->is_folder()))
    return -ENOTDIR;
  if (lies_in(to.folder, from.node)) return -EINVAL;
  if (lies_in(from.folder, to.node)) return flags == RENAME_EXCHANGE ? -EINVAL : -ENOTEMPTY;
  if (from.node == to.node) return 0;
  for (const Place* place : {&from, &to}) {
    if (const long error = check_changeable(*place)) return error;
  }
  if (to.node == nullptr || flags == RENAME_EXCHANGE) return 0;
  if (from.node->is_folder() != to.node->is_folder()) return to.node->is_folder() ? -EISDIR : -ENOTDIR;
  return to.node->is_folder() && !to.node->is_empty_folder() ? -ENOTEMPTY : 0;
}

long move_name(int old_start, const char* old_path, int start, const char* path, unsigned flags) {
  if (flags > RENAME_EXCHANGE) return -EINVAL;
  const Place from = find_place(old_start, old_path);
  if (from.error != 0) return from.error;
  const Place to = find_place(start, path);
  if (to.error != 0) return to.error;
  if (const long error = check_move(from, to, flags); error != 0 || from.node == to.node) return error;
  from.folder->set_entry(*from.entry, flags == RENAME_EXCHANGE ? to.node : nullptr);
  to.folder->set_entry(*to.entry, from.node);
  if (to.node != nullptr && flags != RENAME_EXCHANGE) lose_name(*to.node);
  return 0;
}

long read_link(int start, const char* path, char* text, int size) {
  if (size <= 0) return -EINVAL;
  const Place place = find_node(start, path, AT_SYMLINK_NOFOLLOW);
  if (place.error != 0) return place.error;
  return place.node->is_link() ? static_cast<long>(place.node->link_target().copy(text, size)) : -EINVAL;
}

}  // namespace

Calls name_calls() {
  using Path = const char*;
  static constexpr Call kCalls[] = {
      call<make_folder>(SYS_mkdirat),
      call<[](Path path, mode_t mode) { return make_folder(AT_FDCWD, path, mode); }>(SYS_mkdir),
      call<make_symbolic_link>(SYS_symlinkat),
      call<[](Path target, Path path) { return make_symbolic_link(target, AT_FDCWD, path); }>(SYS_symlink),
      call<make_hard_link>(SYS_linkat),
      call<[](Path old, Path path) { return make_hard_link(AT_FDCWD, old, AT_FDCWD, path, 0); }>(SYS_link),
      call<remove_name>(SYS_unlinkat),
      call<[](Path path) { return remove_name(AT_FDCWD, path, 0); }>(SYS_unlink),
      call<[](Path path) { return remove_name(AT_FDCWD, path, AT_REMOVEDIR); }>(SYS_rmdir),
      call<move_name>(SYS_renameat2),
      call<[](int old_start, Path old, int start, Path path) {
        return move_name(old_start, old, start, path, 0);
      }>(SYS_renameat),
      call<[](Path old, Path path) { return move_name(AT_FDCWD, old, AT_FDCWD, path, 0); }>(SYS_rename),
      call<read_link>(SYS_readlinkat),
      call<[](Path path, char* text, int size) { return read_link(AT_FDCWD, path, text, size); }>(
          SYS_readlink),
  };
  return kCalls;
}

}  // namespace heddle::rt::simulated
