// Finished builds, found again by the content of everything that they were made from.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace heddle {

// A file with a checksum: a damaged one reads like a missing one.
void write_cached(const std::string& path, std::string_view bytes);
std::optional<std::string> read_cached(const std::string& path);

// A folder of the cache. It may not exist yet.
std::filesystem::path cache_folder(const std::string& name);

// What a build's result depends on.
struct Dependencies {
  std::set<std::string> files;  // Its inputs, and the outputs that the result names. Compared by content.
  // Where it looked in vain: missing files, and files that lacked what it needed. They are many, so they are
  // compared by size and time.
  std::set<std::string> searched;
};

// Harnesses are few and large. Units, which are the objects and the indexes of single sources, are many.
enum class CacheKind : uint8_t { Harness, Unit };

// One build has a folder of its own, which counts once its manifest is in it. So runs need no lock, and a
// damaged or unfinished entry is just not found.
class CacheEntry {
 public:
  // What was stored under `request` by this Heddle, from files that have not changed since.
  static std::optional<std::string> find(const std::string& request, CacheKind kind = CacheKind::Harness);

  // Also clears out what has long been unused.
  explicit CacheEntry(const std::string& request, CacheKind kind = CacheKind::Harness);
  CacheEntry(const CacheEntry&) = delete;
  CacheEntry& operator=(const CacheEntry&) = delete;
  ~CacheEntry();  // Removes the folder, unless store was called.

  std::string path(const std::string& name) const { return (folder_ / name).string(); }

  void store(const std::string& result, const Dependencies& dependencies);

 private:
  std::filesystem::path folder_;
  std::filesystem::file_time_type started_;
  bool stored_ = false;
};

// While it lives, other threads and processes wait for the same unit, so that it is built once.
class UnitLock {
 public:
  explicit UnitLock(const std::string& request);
  UnitLock(const UnitLock&) = delete;
  UnitLock& operator=(const UnitLock&) = delete;
  ~UnitLock();

 private:
  int folder_;
};

}  // namespace heddle
