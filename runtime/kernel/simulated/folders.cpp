#include "kernel/simulated/folders.h"

#include <dirent.h>
#include <unistd.h>

#include "kernel/simulated/calls.h"
#include "kernel/simulated/file_locks.h"
#include "kernel/simulated/paths.h"
#include "kernel/simulated/table.h"

namespace heddle::rt::simulated {
namespace {

class OpenFolder final : public OpenFile {
 public:
  static constexpr FileKind kKind = FileKind::Folder;

  OpenFolder(Node& folder, std::string_view name, int flags) : OpenFile(kKind, name, folder, flags) {}

  long read(Transfer& /*transfer*/) override { return -EISDIR; }
  bool has_offsets() const override { return true; }
  bool can_be_watched() const override { return false; }
  long control(int command, long argument) override { return control_locks(*this, command, argument); }

  long seek(long offset, int whence) override {
    if (whence == SEEK_CUR) offset += static_cast<long>(position_);
    if (whence > SEEK_CUR || offset < 0) return -EINVAL;
    position_ = offset;
    return offset;
  }

  // An entry keeps its position for good, so a listing survives changes to the folder.
  long list(char* bytes, size_t size) {
    if (node->status.st_nlink == 0) return -ENOENT;
    const std::span<Entry* const> entries = node->all_entries();
    size_t used = 0;
    for (; position_ < entries.size() + 2; ++position_) {
      const Node* listed = position_ == 0   ? node
                           : position_ == 1 ? node->parent
                                            : entries[position_ - 2]->node;
      if (listed == nullptr) continue;
      const std::string_view name = position_ == 0   ? "."
                                    : position_ == 1 ? ".."
                                                     : entries[position_ - 2]->name;
      const size_t length = round_up(offsetof(dirent64, d_name) + name.size() + 1, 8);
      if (used + length > size) return used > 0 ? static_cast<long>(used) : -EINVAL;
      dirent64 record{listed->status.st_ino, static_cast<long>(position_ + 1), static_cast<uint16_t>(length),
                      static_cast<uint8_t>(IFTODT(listed->status.st_mode))};
      name.copy(record.d_name, name.size());
      std::memcpy(bytes + std::exchange(used, used + length), &record, length);
      note_change();
    }
    return static_cast<long>(used);
  }

 private:
  size_t position_ = 0;
};

long list_folder(int descriptor, char* bytes, unsigned size) {
  return with_kind<OpenFolder>(descriptor, -ENOTDIR,
                               [&](OpenFolder& folder) { return folder.list(bytes, size); });
}

long enter_folder(Node* folder) {
  if (folder == nullptr || !folder->is_folder()) return -ENOTDIR;
  const long error = folder->check_access(X_OK);
  if (error == 0) set_working_folder(*folder);
  return error;
}

long get_working_folder(char* text, size_t size) {
  const std::string_view path = path_of_folder(working_folder());
  if (path.empty()) return -ENOENT;
  if (size <= path.size()) return -ERANGE;
  text[path.copy(text, size)] = '\0';
  return static_cast<long>(path.size() + 1);
}

}  // namespace

OpenFile& open_folder(Node& folder, std::string_view name, int flags) {
  return make<OpenFolder>(folder, name, flags);
}

Calls folder_calls() {
  static constexpr Call kCalls[] = {
      call<list_folder>(SYS_getdents64, kOnDescriptor),
      call<[](const char* path) {
        const Place place = find_node(AT_FDCWD, path, 0);
        return place.error != 0 ? place.error : enter_folder(place.node);
      }>(SYS_chdir),
      call<[](int descriptor) {
        const OpenFile* file = use_descriptor(descriptor);
        return file == nullptr ? -EBADF : enter_folder(file->node);
      }>(SYS_fchdir, kOnDescriptor),
      call<get_working_folder>(SYS_getcwd, kIsNoPoint),
  };
  return kCalls;
}

}  // namespace heddle::rt::simulated
