// Clang flags in a schedule file. Such files come from other people, so only flags that are known to load and
// run nothing are taken from one.
#pragma once

#include <string>
#include <vector>

namespace heddle {

// The same flags, with their paths relative to `folder`.
std::vector<std::string> store_flags(const std::vector<std::string>& flags, const std::string& folder);

struct LoadedFlags {
  std::vector<std::string> accepted;  // With absolute paths.
  std::vector<std::string> refused;
};

LoadedFlags load_flags(const std::vector<std::string>& stored, const std::string& folder);

}  // namespace heddle
