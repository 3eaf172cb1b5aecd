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
  std::vector<std::string> refused;   // As they would be given in the working directory.
};

LoadedFlags load_flags(const std::vector<std::string>& stored, const std::string& folder);

// " -- FLAGS", to end a replay's command with those of the flags that a file cannot give. Empty if there are
// none.
std::string flags_to_repeat(const std::vector<std::string>& flags);

}  // namespace heddle
