#include "kernel/simulated/real_tree.h"

#include <dirent.h>
#include <fcntl.h>

#include <cerrno>
#include <climits>

#include "kernel/simulated/kernel.h"
#include "kernel/simulated/state.h"

namespace heddle::rt::simulated {
namespace {

constexpr long kLargestKeptFile = 4 << 20;

RealFile* root_of_real_tree;

long open_real(const std::string& path) {
  const long descriptor = kernel(SYS_open, path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) cannot_simulate(path);
  return descriptor;
}

}  // namespace

// The link /proc/self would bring in the real id, which differs from run to run.
RealFile::RealFile(std::string path)
    : path_(std::move(path)),
      error_(kernel(path_ == "/proc/self" ? SYS_stat : SYS_lstat, path_.c_str(), &status_)) {}

RealFile::~RealFile() {
  for (const RealFile* child : children_) delete child;
}

RealFile& RealFile::child(std::string_view name) {
  const auto [index, is_new] = child_indices_.insert(mix(0, name));
  if (is_new) children_.push_back(new RealFile((path_ == "/" ? path_ : path_ + '/').append(name)));
  return *children_[index];
}

const std::vector<std::string>& RealFile::names() {
  if (names_) return *names_;
  const long folder = open_real(path_);
  names_.emplace();
  alignas(dirent64) char entries[4096];
  for (long size = 0; (size = kernel(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
    for (const char* at = entries; at < entries + size;
         at += reinterpret_cast<const dirent64*>(at)->d_reclen) {
      const std::string_view name = reinterpret_cast<const dirent64*>(at)->d_name;
      if (name != "." && name != "..") names_->emplace_back(name);
    }
  }
  kernel(SYS_close, folder);
  std::ranges::sort(*names_);
  return *names_;
}

std::string_view RealFile::content() {
  if (content_) return *content_;
  char part[PATH_MAX];
  if (S_ISLNK(status_.st_mode))
    return content_.emplace(part, std::max(kernel(SYS_readlink, path_.c_str(), part, sizeof part), 0L));
  const long file = open_real(path_);
  std::string text;
  long size = 0;
  while (text.size() <= kLargestKeptFile && (size = kernel(SYS_read, file, part, sizeof part)) > 0)
    text.append(part, size);
  kernel(SYS_close, file);
  if (size != 0) cannot_simulate(path_);
  return content_.emplace(std::move(text));
}

size_t RealFile::read(char* to, size_t size, size_t offset) {
  if (status_.st_size <= kLargestKeptFile)
    return offset < content().size() ? content().copy(to, size, offset) : 0;
  // The kernel could not write to a page that a snapshot protects.
  std::memset(to, 0, size);
  const long file = open_real(path_);
  const long count = kernel(SYS_pread64, file, to, size, offset);
  kernel(SYS_close, file);
  return std::max(count, 0L);
}

long RealFile::check_access(int mode) {
  if (!access_[mode]) access_[mode] = kernel(SYS_faccessat2, AT_FDCWD, path_.c_str(), mode, AT_EACCESS);
  return *access_[mode];
}

RealFile& real_root() {
  start_real_tree();
  return *root_of_real_tree;
}

void start_real_tree() {
  if (root_of_real_tree == nullptr) root_of_real_tree = new RealFile("/");
}

void forget_real_tree() { delete std::exchange(root_of_real_tree, nullptr); }

}  // namespace heddle::rt::simulated
