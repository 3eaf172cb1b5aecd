// The real files, which are only ever read. What has been read is kept for all later executions.
#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>
#include <vector>

#include "base/index_map.h"

namespace heddle::rt::simulated {

class RealFile {
 public:
  explicit RealFile(std::string path);
  ~RealFile();
  RealFile(const RealFile&) = delete;
  RealFile& operator=(const RealFile&) = delete;

  const std::string& path() const { return path_; }
  // 0, or why it has no status.
  long error() const { return error_; }
  const struct stat& status() const { return status_; }
  // In /proc and /sys, where a file's content is made as it is read.
  bool is_generated() const { return path_.starts_with("/proc/") || path_.starts_with("/sys/"); }

  RealFile& child(std::string_view name);
  const std::vector<std::string>& names();
  // Of a regular file, or the target of a link.
  std::string_view content();
  // The same for a part, without keeping a large file.
  size_t read(char* to, size_t size, size_t offset);
  // As access.
  long check_access(int mode);

 private:
  std::string path_;
  struct stat status_{};
  long error_;
  IndexMap child_indices_;
  std::vector<RealFile*> children_;
  std::optional<std::vector<std::string>> names_;
  std::optional<std::string> content_;
  std::optional<long> access_[8];
};

RealFile& real_root();

}  // namespace heddle::rt::simulated
