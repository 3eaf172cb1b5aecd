#include "frontend/cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <map>
#include <vector>

#include "compiler/installation.h"
#include "heddle/abi/wire.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

namespace fs = std::filesystem;

constexpr const char* kManifest = "manifest";
constexpr size_t kMaxEntries = 200;
constexpr std::chrono::hours kInUse{24};  // An entry that was used since then may still be running.
constexpr size_t kMaxVersionsOfUnit = 3;
constexpr std::chrono::days kUnitsKept{14};

struct Manifest {
  std::vector<std::string> files;
  std::vector<uint64_t> hashes;
  std::vector<std::string> searched;
  std::vector<uint64_t> stamps;
  std::string result;

  void fields(auto& visit) { visit(files, hashes, searched, stamps, result); }
};

// 0 if it cannot be read.
uint64_t content_hash(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path, false, false);
  return buffer ? llvm::xxh3_64bits((*buffer)->getBuffer()) : 0;
}

// 0 if it is missing.
uint64_t file_stamp(const std::string& path) {
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(path, status)) return 0;
  return stable_hash(concat(status.getUniqueID().getFile(), ' ', status.getSize(), ' ',
                            status.getLastModificationTime().time_since_epoch().count()));
}

// Programs are too large to read on every run, and are replaced, never edited.
std::string program_stamp(const fs::path& path) {
  std::error_code error;
  return concat(fs::canonical(path, error).string(), ' ', fs::file_size(path, error), ' ',
                fs::last_write_time(path, error).time_since_epoch().count(), '\n');
}

std::string entry_prefix(const std::string& request) {
  std::string key = request + program_stamp("/proc/self/exe") + program_stamp(installation().plugin) +
                    program_stamp(installation().clang);
  for (const char* variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
    const char* value = std::getenv(variable);
    key += concat(value == nullptr ? "" : value, '\n');
  }
  return hex(llvm::xxh3_64bits(key), 16) + "-";
}

std::vector<fs::path> entries_of(const fs::path& root) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(root, error), end; !error && entry != end; entry.increment(error))
    entries.push_back(entry->path());
  return entries;
}

std::string checksum(std::string_view bytes) { return hex(llvm::xxh3_64bits(bytes), 16); }

std::optional<Manifest> read_manifest(const fs::path& entry) {
  const std::optional<std::string> bytes = read_cached(entry / kManifest);
  Manifest manifest;
  return bytes && wire::decode(*bytes, manifest) ? std::optional(manifest) : std::nullopt;
}

// The versions of one unit have a folder to themselves, so that finding one lists few entries.
fs::path root_of(const std::string& request, CacheKind kind) {
  return kind == CacheKind::Harness ? cache_folder("harnesses")
                                    : cache_folder("units") / entry_prefix(request);
}

void remove_old_units() {
  std::error_code error;
  for (const fs::path& unit : entries_of(cache_folder("units"))) {
    const fs::file_time_type used = fs::last_write_time(unit, error);
    if (!error && fs::file_time_type::clock::now() - used > kUnitsKept) fs::remove_all(unit, error);
  }
}

void remove_old_entries(const fs::path& root, size_t most) {
  std::error_code error;
  std::multimap<fs::file_time_type, fs::path, std::greater<>> newest_first;
  for (const fs::path& entry : entries_of(root))
    newest_first.emplace(fs::last_write_time(entry, error), entry);
  size_t rank = 0;
  for (const auto& [used, entry] : newest_first) {
    const bool wanted = ++rank <= most && fs::exists(entry / kManifest, error);
    if (!wanted && fs::file_time_type::clock::now() - used > kInUse) fs::remove_all(entry, error);
  }
}

}  // namespace

fs::path cache_folder(const std::string& name) {
  const char* chosen = std::getenv("HEDDLE_CACHE_DIR");
  if (chosen != nullptr && *chosen != '\0') return fs::path(absolute_path(chosen)) / name;
  llvm::SmallString<128> folder;
  if (!llvm::sys::path::cache_directory(folder))
    throw Error("there is no home folder for the cache: set HEDDLE_CACHE_DIR");
  return fs::path(folder.str().str()) / "heddle" / name;
}

void write_cached(const std::string& path, std::string_view bytes) {
  write_file(path, concat(checksum(bytes), '\n', bytes));
}

std::optional<std::string> read_cached(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path, false, false);
  if (!buffer) return std::nullopt;
  const auto [sum, bytes] = (*buffer)->getBuffer().split('\n');
  return sum == checksum(bytes) ? std::optional(bytes.str()) : std::nullopt;
}

std::optional<std::string> CacheEntry::find(const std::string& request, CacheKind kind) {
  const fs::path root = root_of(request, kind);
  const std::string prefix = entry_prefix(request);
  std::map<std::string, uint64_t> hashes;
  for (const fs::path& entry : entries_of(root)) {
    std::optional<Manifest> manifest =
        entry.filename().string().starts_with(prefix) ? read_manifest(entry) : std::nullopt;
    if (!manifest) continue;
    const auto hash_of = [&](const std::string& file) {
      return hashes.contains(file) ? hashes[file] : hashes[file] = content_hash(file);
    };
    if (!std::ranges::equal(manifest->files, manifest->hashes, {}, hash_of) ||
        !std::ranges::equal(manifest->searched, manifest->stamps, {}, file_stamp))
      continue;
    std::error_code error;
    for (const fs::path& used : {entry, root})
      fs::last_write_time(used, fs::file_time_type::clock::now(), error);
    return std::move(manifest->result);
  }
  return std::nullopt;
}

CacheEntry::CacheEntry(const std::string& request, CacheKind kind)
    : started_(fs::file_time_type::clock::now()) {
  const fs::path root = root_of(request, kind);
  remove_old_entries(root, kind == CacheKind::Harness ? kMaxEntries : kMaxVersionsOfUnit);
  if (kind == CacheKind::Harness) remove_old_units();
  folder_ = root / (entry_prefix(request) + unique_name());
  std::error_code error = llvm::sys::fs::create_directories(root.string());
  if (!error) error = llvm::sys::fs::create_directory(folder_.string(), /*IgnoreExisting=*/false);
  if (error)
    throw Error(concat("cannot write to the cache ", root.string(), ": ", error.message(),
                       ". Set HEDDLE_CACHE_DIR to another folder."));
}

CacheEntry::~CacheEntry() {
  std::error_code error;
  if (!stored_) fs::remove_all(folder_, error);
}

void CacheEntry::store(const std::string& result, const Dependencies& dependencies) {
  stored_ = true;
  std::error_code error;
  for (const fs::path& file : entries_of(folder_)) {
    if (!dependencies.files.contains(file.string())) fs::remove(file, error);
  }
  const auto is_outside = [&](const std::string& file) { return !file.starts_with(folder_.string()); };
  Manifest manifest{{dependencies.files.begin(), dependencies.files.end()}, {}, {}, {}, result};
  std::ranges::copy_if(
      dependencies.searched, std::back_inserter(manifest.searched),
      [&](const std::string& file) { return is_outside(file) && !dependencies.files.contains(file); });
  std::ranges::transform(manifest.files, std::back_inserter(manifest.hashes), content_hash);
  std::ranges::transform(manifest.searched, std::back_inserter(manifest.stamps), file_stamp);
  // Then its content now may not be what was compiled.
  const auto changed_during_build = [&](const std::string& file) {
    const fs::file_time_type written = fs::last_write_time(file, error);
    return is_outside(file) && written > started_ && written <= fs::file_time_type::clock::now();
  };
  if (std::ranges::any_of(manifest.files, changed_during_build) ||
      std::ranges::any_of(manifest.searched, changed_during_build))
    return;
  write_cached(path(kManifest), wire::encode(manifest));
}

// Without a lock the unit is only built twice. If the cache cannot be written, the entry will say so.
UnitLock::UnitLock(const std::string& request) {
  const fs::path root = root_of(request, CacheKind::Unit);
  std::error_code error;
  fs::create_directories(root, error);
  folder_ = open(root.c_str(), O_RDONLY | O_CLOEXEC);
  if (folder_ >= 0) flock(folder_, LOCK_EX);
}

UnitLock::~UnitLock() {
  if (folder_ < 0) return;
  // A compiler that is just starting may hold a copy of the descriptor.
  flock(folder_, LOCK_UN);
  close(folder_);
}

}  // namespace heddle
