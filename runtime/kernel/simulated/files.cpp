#include "kernel/simulated/files.h"

#include <linux/falloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernel/simulated/calls.h"
#include "kernel/simulated/devices.h"
#include "kernel/simulated/file_locks.h"
#include "kernel/simulated/folders.h"
#include "kernel/simulated/paths.h"
#include "kernel/simulated/table.h"

namespace heddle::rt::simulated {
namespace {

constexpr int kLargeFile = 0100000;  // The kernel's O_LARGEFILE, which libc defines as 0.

class RegularFile final : public OpenFile {
 public:
  static constexpr FileKind kKind = FileKind::Regular;

  RegularFile(Node& file, std::string_view name, int flags) : OpenFile(kKind, name, file, flags) {
    node = &file;
    ++file.users;
  }

  long read(Transfer& transfer) override {
    return transfer.offset >= 0 ? node->read(transfer, transfer.offset)
                                : advance(node->read(transfer, position_));
  }

  // On Linux even pwrite appends.
  long write(Transfer& transfer) override {
    if (transfer.size() == 0) return 0;
    const bool appends = (flags & O_APPEND) != 0;
    if (transfer.offset >= 0) return node->write(transfer, appends ? node->size() : transfer.offset);
    if (appends) position_ = static_cast<long>(node->size());
    return advance(node->write(transfer, position_));
  }

  long seek(long offset, int whence) override {
    node->look();
    const auto size = static_cast<long>(node->size());
    if (whence >= SEEK_DATA && (offset < 0 || offset >= size)) return -ENXIO;
    const long base = whence == SEEK_CUR ? position_ : whence == SEEK_END ? size : 0;
    if (__builtin_add_overflow(base, offset, &offset) || offset < 0) return -EINVAL;
    advance((whence == SEEK_HOLE ? size : offset) - position_);
    return position_;
  }

  bool has_offsets() const override { return true; }
  bool can_be_watched() const override { return false; }
  long readable_bytes() override { return std::max(static_cast<long>(node->size()) - position_, 0L); }
  long control(int command, long argument) override { return control_locks(*this, command, argument); }

 private:
  // Threads that read through descriptors of their own do not conflict.
  long advance(long count) {
    touch(count != 0 ? Touch::Write : Touch::Read, position_key_);
    note_change(count != 0);
    position_ += count;
    return count;
  }

  void close() override {
    --node->users;
    node->release_if_unused();
  }

  long position_ = 0;
  uintptr_t position_key_ = new_key();
};

long open_node(Node& node, std::string_view name, int flags, OpenFile*& file) {
  const int kept = (flags & ~(O_CREAT | O_EXCL | O_NOCTTY | O_TRUNC | O_CLOEXEC)) | kLargeFile;
  if (node.is_folder()) {
    file = &open_folder(node, name, kept);
  } else if (node.is_regular() || (flags & O_PATH) != 0) {
    file = &make<RegularFile>(node, name, kept);
  } else if (S_ISSOCK(node.status.st_mode)) {
    return -ENXIO;
  } else if (file = open_device(node.status, node, kept); file == nullptr) {
    cannot_simulate(name);
  }
  file->node = &node;
  return 0;
}

long check_opening(Node& node, int flags) {
  const int access = flags & O_ACCMODE;
  const bool writes = access != O_RDONLY || (flags & O_TRUNC) != 0;
  if (node.is_link()) return -ELOOP;
  if (node.is_folder() && (writes || (flags & O_CREAT) != 0)) return -EISDIR;
  if ((writes || (flags & O_CREAT) != 0) && node.is_regular()) node.require_changeable();
  return node.check_access((access != O_WRONLY ? R_OK : 0) | (writes ? W_OK : 0));
}

long open_descriptor(int start, const char* path, int flags, mode_t mode) {
  OpenFile* file = nullptr;
  const long error = open_path(start, path, flags, mode, file);
  return error != 0 ? error : new_descriptor(*file, flags);
}

long make_memory_file(const char* name, unsigned flags) {
  if ((flags & ~MFD_CLOEXEC) != 0) cannot_simulate("with flags");
  return new_descriptor(make<RegularFile>(make<Node>(S_IFREG | 0777), keep(name), O_RDWR | kLargeFile),
                        flags != 0 ? O_CLOEXEC : 0);
}

long truncate_path(const char* path, long size) {
  if (size < 0) return -EINVAL;
  const Place place = find_node(AT_FDCWD, path, 0);
  if (place.error != 0) return place.error;
  if (!place.node->is_regular()) return place.node->is_folder() ? -EISDIR : -EINVAL;
  place.node->require_changeable();
  const long error = place.node->check_access(W_OK);
  return error != 0 ? error : place.node->resize(size);
}

long truncate_file(int descriptor, long size) {
  if (size < 0) return -EINVAL;
  return with_kind<RegularFile>(descriptor, -EINVAL, [&](RegularFile& file) {
    return file.can_write() ? file.node->resize(size) : -EINVAL;
  });
}

long make_room(int descriptor, int mode, long offset, long size) {
  return with_file(descriptor, [&](OpenFile& file) -> long {
    if (offset < 0 || size <= 0) return -EINVAL;
    if (!file.can_write()) return -EBADF;
    if (file.kind != FileKind::Regular || (mode & ~FALLOC_FL_KEEP_SIZE) != 0) cannot_simulate();
    file.node->look();
    const size_t end = static_cast<size_t>(offset) + size;
    return mode == 0 && end > file.node->size() ? file.node->resize(end) : 0;
  });
}

// Nothing outlasts the execution.
long flush_file(int descriptor) {
  return with_file(descriptor, [](OpenFile& file) {
    return file.kind >= FileKind::Regular && file.kind <= FileKind::Stream ? 0 : -EINVAL;
  });
}

long take_advice(int descriptor) {
  return with_file(descriptor,
                   [](OpenFile& file) { return file.seek(0, SEEK_CUR) == -ESPIPE ? -ESPIPE : 0; });
}

}  // namespace

long open_path(int start, const char* path, int flags, mode_t mode, OpenFile*& file) {
  if ((flags & O_PATH) != 0) flags &= O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
  const bool creates = (flags & O_CREAT) != 0;
  const bool is_exclusive = creates && (flags & O_EXCL) != 0;
  if (creates && (flags & O_DIRECTORY) != 0) return -EINVAL;
  if ((flags & O_ACCMODE) == O_ACCMODE) cannot_simulate("without an access mode");
  using enum LastLink;
  const bool follows = !is_exclusive && (flags & O_NOFOLLOW) == 0;
  const Place place =
      find_place(start, path,
                 creates ? (follows ? FollowedWithoutSlash : Kept) : (follows ? Followed : FollowedBySlash));
  if (place.error != 0) return place.error;
  if (creates && place.ends_in_slash && place.entry != nullptr) return -EISDIR;
  const std::string_view name = keep(path);
  mode = S_IFREG | (mode & 07777);

  Node* node = place.node;
  if (node == nullptr) {
    const long error = creates ? check_changeable(place) : -ENOENT;
    return error != 0 ? error : open_node(create_node(place, mode), name, flags, file);
  }
  if (is_exclusive) return -EEXIST;
  if ((place.ends_in_slash || (flags & O_DIRECTORY) != 0) && !node->is_folder()) return -ENOTDIR;
  if ((flags & O_TMPFILE) == O_TMPFILE) {
    const long error = (flags & O_ACCMODE) == O_RDONLY ? -EINVAL : node->check_access(W_OK | X_OK);
    return error != 0 ? error
                      : open_node(create_node({.folder = node}, mode), "a temporary file", flags, file);
  }
  if ((flags & O_PATH) == 0) {
    if (const long error = check_opening(*node, flags)) return error;
    if ((flags & O_TRUNC) != 0 && node->is_regular()) node->resize(0);
  }
  return open_node(*node, name, flags, file);
}

Calls file_calls() {
  static constexpr Call kCalls[] = {
      call<open_descriptor>(SYS_openat, kMayBeCancelled),
      call<[](const char* path, int flags, mode_t mode) {
        return open_descriptor(AT_FDCWD, path, flags, mode);
      }>(SYS_open, kMayBeCancelled),
      call<[](const char* path, mode_t mode) {
        return open_descriptor(AT_FDCWD, path, O_CREAT | O_WRONLY | O_TRUNC, mode);
      }>(SYS_creat, kMayBeCancelled),
      call<make_memory_file>(SYS_memfd_create),
      call<truncate_path>(SYS_truncate),
      call<truncate_file>(SYS_ftruncate, kOnDescriptor),
      call<make_room>(SYS_fallocate, kOnDescriptor),
      call<flush_file>(SYS_fsync, kWaitsOnDescriptor),
      call<flush_file>(SYS_fdatasync, kWaitsOnDescriptor),
      call<take_advice>(SYS_sync_file_range, kOnDescriptor),
      call<take_advice>(SYS_fadvise64, kOnDescriptor),
      call<take_advice>(SYS_readahead, kOnDescriptor),
      call<take_advice>(SYS_syncfs, kOnDescriptor),
      call<[] { return 0L; }>(SYS_sync),
      call<lock_whole_file>(SYS_flock, kOnDescriptor),
  };
  return kCalls;
}

}  // namespace heddle::rt::simulated
