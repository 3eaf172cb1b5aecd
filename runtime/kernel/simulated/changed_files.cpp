// What an execution has left in the tree.
#include "kernel/confinement.h"
#include "kernel/simulated/inherited.h"
#include "kernel/simulated/kernel.h"
#include "kernel/simulated/mappings.h"
#include "kernel/simulated/paths.h"

namespace heddle::rt::simulated {
namespace {

// Without an effect on the execution, which may have ended.
void for_each_change(const Node& folder, const std::string& path, auto& visit) {
  for (const Entry* entry : folder.entries) {
    Node* node = entry->node;
    if (node == nullptr) continue;
    const std::string own_path = (path + '/').append(entry->name);
    if (node->is_regular()) take_in_mappings(*node);
    if (entry->is_changed || !node->has_real_content) visit(own_path, *node);
    if (node->is_folder()) for_each_change(*node, own_path, visit);
  }
}

std::string content_of(const Node& node) {
  if (!node.has_real_content) return {node.content.begin(), node.content.size()};
  if (node.is_link()) return std::string(node.real->content());
  std::string text(node.is_regular() ? node.size() : 0, '\0');
  if (!text.empty()) node.real->read(text.data(), text.size(), 0);
  return text;
}

bool has_tree() { return process.simulated_kernel != nullptr && state().root != nullptr; }

}  // namespace

uint64_t hash_of_private_files() {
  uint64_t sum = 0;
  auto add = [&](std::string_view path, const Node& node) {
    path.remove_prefix(std::min(path.size(), private_folder_path().size()));
    sum += mix(mix(0, path), content_of(node));
  };
  if (has_tree()) for_each_change(*state().root, "", add);
  return sum;
}

std::vector<ChangedFile> changed_files() {
  std::vector<ChangedFile> files;
  const std::string_view start = is_confined() ? private_folder_path() : real_process().working_folder;
  auto add = [&](std::string_view path, const Node& node) {
    if (path.starts_with(start) && path.substr(start.size()).starts_with('/'))
      path.remove_prefix(start.size() + 1);
    if (!node.is_folder() && !node.is_link() && !node.is_regular()) return;
    using enum ChangedFile::Kind;
    files.push_back({std::string(path),
                     node.is_folder() ? Folder
                     : node.is_link() ? Link
                                      : Regular,
                     content_of(node)});
  };
  if (has_tree()) for_each_change(*state().root, "", add);
  return files;
}

}  // namespace heddle::rt::simulated
