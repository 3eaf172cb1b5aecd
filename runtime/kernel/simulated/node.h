// A file, folder or link. One that exists in the real tree stands for that until it is changed.
#pragma once

#include <sys/stat.h>

#include "kernel/simulated/object.h"
#include "kernel/simulated/real_tree.h"
#include "kernel/simulated/transfer.h"

namespace heddle::rt::simulated {

struct FileLock;

// A name in a folder, whether or not a file has it. Calls on different names do not conflict.
struct Entry : Object {
  Entry(uintptr_t key, std::string_view name) : Object(key), name(name) {}

  std::string_view name;
  Node* node = nullptr;
  bool is_changed = false;
};

struct Node : Object {
  Node(RealFile& real, uintptr_t key);
  explicit Node(mode_t mode);

  bool is_folder() const { return S_ISDIR(status.st_mode); }
  bool is_link() const { return S_ISLNK(status.st_mode); }
  bool is_regular() const { return S_ISREG(status.st_mode); }
  // As access.
  long check_access(int mode) const;
  // Before any change. A generated test that reaches beyond its private folder is left to the confinement.
  void require_changeable() const;
  void note_modified();
  // Once nothing leads to it any more.
  void release_if_unused();

  size_t size() const;
  // These three return 0, a count or -errno.
  long read(Transfer& transfer, size_t offset);
  long write(Transfer& transfer, size_t offset);
  long resize(size_t size);
  std::string_view link_target() const;

  Entry& entry(std::string_view name);
  // With those of the real folder.
  std::span<Entry* const> all_entries();
  bool is_empty_folder();
  void set_entry(Entry& entry, Node* node);

  struct stat status{};
  RealFile* real = nullptr;
  bool has_real_content = false;
  bool has_real_owner = false;  // And mode.
  bool is_private = false;
  bool is_listed = false;
  uint32_t users = 0;  // Open files and mappings.
  List<char> content;
  List<Entry*> entries;
  List<Entry*> entry_table;  // By the hash of the name, once there are many.
  Node* parent = nullptr;    // Of a folder.
  List<FileLock> locks;
  Object* lock_order = nullptr;
  Socket* socket = nullptr;

 private:
  void own_content(size_t size);
  void add_to_table(Entry& entry);
};

timespec time_of_change();

}  // namespace heddle::rt::simulated
