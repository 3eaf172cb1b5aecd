#include "kernel/private_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <string>
#include <utility>
#include <vector>

#include "base/arch/x86_64/machine.h"
#include "base/random.h"
#include "base/system.h"
#include "base/text.h"

namespace heddle::rt {
namespace {

constexpr int kMostLinks = 40;  // As in the kernel.

class Descriptor {
 public:
  explicit Descriptor(long number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) kernel(SYS_close, number_);
  }

  explicit operator bool() const { return number_ >= 0; }
  // -errno if it did not open.
  int get() const { return static_cast<int>(number_); }

 private:
  long number_;
};

struct FileId {
  dev_t device = 0;
  ino_t inode = 0;

  bool operator==(const FileId&) const = default;
};

struct KnownFolders {
  std::string private_path;
  FileId private_id;
  std::vector<FileId> allowed;
};

KnownFolders* known_folders;

Descriptor open_folder(int start, const char* path, int flags = O_PATH) {
  return Descriptor(kernel(SYS_openat, start, path, flags | O_DIRECTORY | O_CLOEXEC));
}

FileId id_of(const Descriptor& file) {
  struct stat status{};
  kernel(SYS_fstat, file.get(), &status);
  return {status.st_dev, status.st_ino};
}

Location locate_folder(Descriptor folder) {
  for (FileId below; folder; folder = open_folder(folder.get(), "..")) {
    const FileId id = id_of(folder);
    if (id == known_folders->private_id) return Location::Private;
    if (std::ranges::count(known_folders->allowed, id) > 0) return Location::Allowed;
    if (std::exchange(below, id) == id) break;
  }
  return Location::Outside;
}

// Until `visit` returns false.
void for_each_entry(const Descriptor& folder, auto visit) {
  alignas(dirent64) char entries[2048];
  for (long size = 0; (size = kernel(SYS_getdents64, folder.get(), entries, sizeof entries)) > 0;) {
    for (const char* at = entries; at < entries + size;) {
      const auto& entry = *reinterpret_cast<const dirent64*>(at);
      at += entry.d_reclen;
      const std::string_view name = entry.d_name;
      if (name != "." && name != ".." && !visit(entry)) return;
    }
  }
}

[[noreturn]] void cannot_empty() { fatal(Text() << "cannot empty " << known_folders->private_path); }

Descriptor open_for_removal(int start, const char* path) {
  kernel(SYS_fchmodat, start, path, S_IRWXU);
  Descriptor folder = open_folder(start, path, O_RDONLY | O_NOFOLLOW);
  if (!folder) cannot_empty();
  return folder;
}

// Returns the first subfolder that has entries of its own.
Descriptor remove_entries(const Descriptor& folder) {
  Descriptor subfolder;
  for_each_entry(folder, [&](const dirent64& entry) {
    long result = kernel(SYS_unlinkat, folder.get(), entry.d_name, 0);
    if (result == -EISDIR) result = kernel(SYS_unlinkat, folder.get(), entry.d_name, AT_REMOVEDIR);
    if (result != 0 && result != -ENOTEMPTY) cannot_empty();
    if (result != 0) subfolder = open_for_removal(folder.get(), entry.d_name);
    return result == 0;
  });
  return subfolder;
}

uint64_t hash_folder(const Descriptor& folder, int depth) {
  constexpr int kDeepest = 4;
  uint64_t sum = 0;
  for_each_entry(folder, [&](const dirent64& entry) {
    const Descriptor file(kernel(SYS_openat, folder.get(), entry.d_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK));
    struct stat status{};
    kernel(SYS_fstat, file.get(), &status);
    uint64_t hash = mix(0, entry.d_name);
    if (S_ISDIR(status.st_mode) && depth < kDeepest) hash = mix(hash, hash_folder(file, depth + 1));
    if (S_ISREG(status.st_mode)) {
      char start[1024];
      const long size = std::max(kernel(SYS_read, file.get(), start, sizeof start), 0L);
      hash = mix(mix(hash, status.st_size), std::string_view(start, size));
    }
    sum += hash;
    return true;
  });
  return sum;
}

}  // namespace

const char* enter_private_folder(const Confinement& confinement) {
  known_folders = new KnownFolders;
  for (const std::string& path : confinement.allowed_folders) {
    const Descriptor folder = open_folder(AT_FDCWD, path.c_str());
    if (!folder) fatal(Text() << "cannot open the folder " << path);
    known_folders->allowed.push_back(id_of(folder));
  }
  std::string& path = known_folders->private_path;
  long result = -EEXIST;
  // A debugger may start the program more than once.
  for (unsigned start = 0; result == -EEXIST; ++start) {
    path = confinement.parent_folder + '/' + std::to_string(start);
    result = kernel(SYS_mkdir, path.c_str(), S_IRWXU);
  }
  if (result != 0 || kernel(SYS_chdir, path.c_str()) != 0)
    fatal(Text() << "cannot make the private folder " << path << ", and runs no generated test without one");
  known_folders->private_id = id_of(open_folder(AT_FDCWD, "."));
  return path.c_str();
}

// Without recursion and with two descriptors, since a class may nest folders to any depth.
void empty_private_folder() {
  Descriptor folder = open_for_removal(AT_FDCWD, ".");
  if (id_of(folder) != known_folders->private_id) cannot_empty();
  for (size_t depth = 0;;) {
    if (Descriptor subfolder = remove_entries(folder)) {
      folder = std::move(subfolder);
      ++depth;
    } else if (depth-- > 0) {
      folder = open_for_removal(folder.get(), "..");
    } else {
      return;
    }
  }
}

uint64_t hash_private_folder() {
  return hash_folder(open_folder(AT_FDCWD, known_folders->private_path.c_str(), O_RDONLY), 0);
}

Location locate_path(int start, std::string_view path, LastLink last_link) {
  char text[PATH_MAX + 1];
  text[path.copy(text, PATH_MAX)] = '\0';
  Descriptor folder_of_link;
  for (int links = 0; links <= kMostLinks;) {
    std::string_view rest = text;
    for (; rest.size() > 1 && rest.ends_with('/'); rest.remove_suffix(1)) text[rest.size() - 1] = '\0';
    const size_t slash = rest.rfind('/');
    const std::string_view name = rest.substr(slash + 1);
    if (last_link == LastLink::Followed || name == "." || name == "..") {
      if (Descriptor itself = open_folder(start, text)) return locate_folder(std::move(itself));
    }

    const bool has_folder = slash != std::string_view::npos && slash > 0;
    if (has_folder) text[slash] = '\0';
    Descriptor folder = open_folder(start, has_folder ? text : slash == 0 ? "/" : ".");
    if (has_folder && (folder.get() == -ENOENT || folder.get() == -ENOTDIR)) {
      last_link = LastLink::Followed;
      continue;
    }
    char target[PATH_MAX];
    const long size = last_link == LastLink::Followed
                          ? kernel(SYS_readlinkat, folder.get(), name.data(), target, sizeof target)
                          : 0;
    if (size <= 0) return locate_folder(std::move(folder));
    *std::copy_n(target, size, text) = '\0';
    folder_of_link = std::move(folder);
    start = folder_of_link.get();
    ++links;
  }
  return Location::Outside;
}

Location locate_descriptor(int descriptor) {
  if (descriptor == AT_FDCWD) return locate_path(AT_FDCWD, ".", LastLink::Followed);
  struct stat status{};
  // The call will fail, or its file has no name by which anybody else could know it.
  if (kernel(SYS_fstat, descriptor, &status) != 0 || status.st_nlink == 0) return Location::Private;
  return locate_path(AT_FDCWD, Text() << "/proc/self/fd/" << descriptor, LastLink::Followed);
}

}  // namespace heddle::rt
