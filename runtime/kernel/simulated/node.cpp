#include "kernel/simulated/node.h"

#include <unistd.h>

#include <cerrno>

#include "kernel/confinement.h"
#include "kernel/process_id.h"
#include "kernel/simulated/inherited.h"
#include "kernel/simulated/mappings.h"
#include "schedule/clock.h"

namespace heddle::rt::simulated {
namespace {

constexpr size_t kLargestSimulatedFile = 256 * layout::kMegabyte;
constexpr size_t kFewEntries = 16;
constexpr dev_t kSimulatedDevice = 0x4ed;

}  // namespace

timespec time_of_change() { return to_timespec(now(), CLOCK_REALTIME); }

Node::Node(RealFile& real, uintptr_t key)
    : Object(key), status(real.status()), real(&real), has_real_content(true), has_real_owner(true) {}

Node::Node(mode_t mode) : is_private(true), is_listed(true) {
  const timespec time = time_of_change();
  status = {.st_dev = kSimulatedDevice,
            .st_ino = key / 8 % (uint64_t{1} << 36),
            .st_mode = mode,
            .st_uid = real_process().user,
            .st_gid = real_process().group,
            .st_blksize = kPageSize,
            .st_atim = time,
            .st_mtim = time,
            .st_ctim = time};
}

long Node::check_access(int mode) const {
  if (has_real_owner) return real->check_access(mode);
  if (real_process().user == 0)
    return (mode & X_OK) == 0 || is_folder() || (status.st_mode & 0111) != 0 ? 0 : -EACCES;
  const int shift = status.st_uid == real_process().user ? 6 : status.st_gid == real_process().group ? 3 : 0;
  return (mode & ~(status.st_mode >> shift)) == 0 ? 0 : -EACCES;
}

void Node::require_changeable() const {
  if (is_confined() && !is_private) cannot_simulate("outside the private folder");
  if (real != nullptr && real->is_generated()) cannot_simulate(real->path());
}

void Node::note_modified() {
  change();
  status.st_mtim = status.st_ctim = time_of_change();
}

void Node::release_if_unused() {
  if (users == 0 && status.st_nlink == 0) content.clear();
}

size_t Node::size() const {
  if (!has_real_content) return content.size();
  return real->is_generated() ? real->content().size() : status.st_size;
}

std::string_view Node::link_target() const {
  if (!has_real_content) return {content.begin(), content.size()};
  // They lead to what only the real kernel has.
  if (real->is_generated() &&
      (real->path().find("/fd/") != std::string::npos || real->path().ends_with("/cwd")))
    cannot_simulate(real->path());
  return real->content();
}

long Node::read(Transfer& transfer, size_t offset) {
  look();
  take_in_mappings(*this);
  const size_t count = std::min(transfer.left(), size() - std::min(offset, size()));
  transfer.for_next(count, [&](char* to, size_t part) {
    has_real_content ? void(real->read(to, part, offset)) : void(std::memcpy(to, &content[offset], part));
    offset += part;
  });
  return static_cast<long>(count);
}

// What lies beyond the old end reads as zeros.
void Node::own_content(size_t size) {
  if (size > kLargestSimulatedFile) cannot_simulate("on a file of more than 256 MB");
  if (has_real_content) {
    const size_t kept = std::min(size, this->size());
    if (kept > 0) content.shorten(real->read(content.extend(kept), kept, 0));
    has_real_content = false;
  }
  const size_t added = size - std::min(size, content.size());
  if (added > 0) std::memset(content.extend(added), 0, added);
  content.shorten(size);
}

long Node::write(Transfer& transfer, size_t offset) {
  const size_t count = transfer.left();
  if (count == 0) return 0;
  note_modified();
  own_content(std::max(size(), offset + count));
  transfer.take(&content[offset], count);
  update_mappings(*this, {offset, offset + count});
  return static_cast<long>(count);
}

long Node::resize(size_t size) {
  note_modified();
  const size_t old_size = this->size();
  own_content(size);
  update_mappings(*this, {std::min(size, old_size), std::max(size, old_size)});
  return 0;
}

void Node::add_to_table(Entry& entry) {
  size_t at = entry.key / 8;
  while (entry_table[at %= entry_table.size()] != nullptr) ++at;
  entry_table[at] = &entry;
}

Entry& Node::entry(std::string_view name) {
  const uintptr_t entry_key = key_of(mix(key, name));
  const auto is_it = [&](const Entry* entry) { return entry->key == entry_key && entry->name == name; };
  if (entry_table.empty()) {
    if (Entry** known = std::ranges::find_if(entries, is_it); known != entries.end()) return **known;
  } else {
    for (size_t at = entry_key / 8; entry_table[at %= entry_table.size()] != nullptr; ++at) {
      if (is_it(entry_table[at])) return *entry_table[at];
    }
  }

  Entry& entry = *entries.add(&make<Entry>(entry_key, keep(name)));
  if (entries.size() > kFewEntries && entries.size() * 2 > entry_table.size()) {
    entry_table.clear();
    const size_t size = std::bit_ceil(entries.size() * 4);
    std::fill_n(entry_table.extend(size), size, nullptr);
    for (Entry* each : entries) add_to_table(*each);
  } else if (!entry_table.empty()) {
    add_to_table(entry);
  }
  if (is_listed) return entry;
  RealFile& file = real->child(name == kProcessIdText && real->path() == "/proc" ? "self" : name);
  if (file.error() != 0 && file.error() != -ENOENT) cannot_simulate(file.path());
  if (file.error() != 0) return entry;
  entry.node = &make<Node>(file, key_of(mix(3, entry_key)));
  entry.node->parent = this;
  entry.node->is_private = is_private || (is_confined() && file.path() == private_folder_path());
  return entry;
}

// Changes to different names commute, and none with a listing. So for the strategies they read the folder,
// and the listing writes it.
std::span<Entry* const> Node::all_entries() {
  if (!is_listed) {
    if (real->path().starts_with("/proc")) cannot_simulate(real->path());
    for (const std::string& name : real->names()) entry(name);
    is_listed = true;
  }
  touch(Touch::Write, key);
  for (const Entry* entry : entries) {
    if (run.races_possible) self().clock.join(entry->released);
  }
  return entries;
}

bool Node::is_empty_folder() { return std::ranges::none_of(all_entries(), &Entry::node); }

void Node::set_entry(Entry& entry, Node* node) {
  touch(Touch::Read, key);
  entry.change();
  entry.is_changed = true;
  status.st_mtim = status.st_ctim = time_of_change();
  if (node != nullptr && node->is_folder()) {
    node->parent = this;
    ++status.st_nlink;
  }
  if (const Node* old = std::exchange(entry.node, node); old != nullptr && old->is_folder())
    --status.st_nlink;
}

}  // namespace heddle::rt::simulated
