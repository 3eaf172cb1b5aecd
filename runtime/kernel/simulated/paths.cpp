#include "kernel/simulated/paths.h"

#include <unistd.h>

#include <climits>

#include "kernel/confinement.h"
#include "kernel/simulated/inherited.h"
#include "kernel/simulated/table.h"
#include "world/findings.h"

namespace heddle::rt::simulated {
namespace {

constexpr int kMostLinksInPath = 40;
constexpr uintptr_t kWorkingFolderKey = layout::kDescriptors - 16;

Place walk(Node* folder, std::string_view path, LastLink last_link, int& links) {
  if (path.starts_with('/')) folder = &root_folder();
  Place place{.folder = folder, .node = folder};
  for (;;) {
    path.remove_prefix(std::min(path.find_first_not_of('/'), path.size()));
    if (path.empty()) return place;
    if (place.node == nullptr) return {-ENOENT};
    if (!place.node->is_folder()) return {-ENOTDIR};
    if (const long error = place.node->check_access(X_OK)) return {error};
    const std::string_view name = path.substr(0, path.find('/'));
    path.remove_prefix(name.size());
    if (name.size() > NAME_MAX) return {-ENAMETOOLONG};

    place = {.folder = place.node, .last = name, .ends_in_slash = !path.empty()};
    if (name == "." || name == "..") {
      place.node = name == "." ? place.folder : place.folder->parent;
      continue;
    }
    place.entry = &place.folder->entry(name);
    place.entry->look();
    place.node = place.entry->node;
    // Even if it fails here, since the file may exist on another machine.
    if (place.node == nullptr && state().changes_path) place.folder->require_changeable();
    const bool is_last = path.find_first_not_of('/') == std::string_view::npos;
    const bool keeps_link =
        last_link == LastLink::Kept ||
        last_link == (path.empty() ? LastLink::FollowedBySlash : LastLink::FollowedWithoutSlash);
    if (place.node == nullptr || !place.node->is_link() || (is_last && keeps_link)) continue;
    if (++links > kMostLinksInPath) return {-ELOOP};
    place = walk(place.folder, place.node->link_target(),
                 is_last && path.empty() ? last_link : LastLink::Followed, links);
    if (place.error != 0) return place;
    place.ends_in_slash |= !path.empty();
  }
}

}  // namespace

Place find_place(int start, const char* given, LastLink last_link) {
  if (given == nullptr) return {-EFAULT};
  const std::string_view path = given;
  if (path.empty()) return {-ENOENT};
  if (path.size() >= PATH_MAX) return {-ENAMETOOLONG};
  Node* folder = nullptr;
  if (!path.starts_with('/')) {
    const OpenFile* file = start != AT_FDCWD ? use_descriptor(start) : nullptr;
    if (start != AT_FDCWD && file == nullptr) return {-EBADF};
    folder = file != nullptr ? file->node : &working_folder();
    if (folder == nullptr) return {-ENOTDIR};
  }
  int links = 0;
  const Place place = walk(folder, path, last_link, links);
  const bool may_be_private = folder != nullptr || (place.folder != nullptr && place.folder->is_private);
  if (is_confined() && may_be_private && settings.findings != nullptr)
    settings.findings->response().used_private_folder = true;
  return place;
}

Node& root_folder() {
  if (state().root == nullptr) {
    state().root = &make<Node>(real_root(), key_of(mix(4, 0)));
    state().root->parent = state().root;
  }
  return *state().root;
}

Node& working_folder() {
  touch(Touch::Read, kWorkingFolderKey);
  if (state().working_folder == nullptr) {
    const std::string_view path = is_confined() ? private_folder_path() : real_process().working_folder;
    int links = 0;
    if (path.starts_with('/')) state().working_folder = walk(nullptr, path, LastLink::Followed, links).node;
    if (state().working_folder == nullptr) cannot_simulate("without a working folder");
  }
  return *state().working_folder;
}

void set_working_folder(Node& folder) {
  touch(Touch::Write, kWorkingFolderKey);
  state().working_folder = &folder;
}

Place find_node(int start, const char* path, int flags) {
  if ((flags & AT_EMPTY_PATH) != 0 && (path == nullptr || *path == '\0')) {
    if (start == AT_FDCWD) return {.node = &working_folder()};
    const OpenFile* file = use_descriptor(start);
    if (file != nullptr && file->node == nullptr) cannot_simulate("on what is no file");
    return file != nullptr ? Place{.node = file->node} : Place{-EBADF};
  }
  const Place place = find_place(
      start, path, (flags & AT_SYMLINK_NOFOLLOW) == 0 ? LastLink::Followed : LastLink::FollowedBySlash);
  if (place.error != 0) return place;
  if (place.node == nullptr) return {-ENOENT};
  return place.ends_in_slash && !place.node->is_folder() ? Place{-ENOTDIR} : place;
}

long check_changeable(const Place& place) {
  if (place.folder->status.st_nlink == 0) return -ENOENT;
  place.folder->require_changeable();
  return place.folder->check_access(W_OK | X_OK);
}

Node& create_node(const Place& place, mode_t mode) {
  const mode_t mask = state().creation_mask >= 0 ? state().creation_mask : real_process().creation_mask;
  Node& node = make<Node>(S_ISLNK(mode) ? mode : mode & ~mask);
  node.status.st_dev = place.folder->status.st_dev;
  if (place.entry == nullptr) return node;
  node.status.st_nlink = node.is_folder() ? 2 : 1;
  place.folder->set_entry(*place.entry, &node);
  return node;
}

std::string_view path_of_folder(const Node& folder) {
  if (folder.parent == &folder) return "/";
  Entry** entry = std::ranges::find(folder.parent->entries, &folder, &Entry::node);
  if (entry == folder.parent->entries.end()) return {};
  (*entry)->look();
  const std::string_view above = path_of_folder(*folder.parent);
  if (above.empty()) return {};
  return keep(std::string(above).append(above == "/" ? "" : "/").append((*entry)->name));
}

}  // namespace heddle::rt::simulated
