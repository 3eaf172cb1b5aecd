// heddle diff: finds concurrent tests that tell two versions of a class apart.
#pragma once

#include <string>
#include <vector>

#include "config/settings.h"

namespace heddle {

struct DiffOptions {
  std::string header;  // This and the sources are relative to each version's folder.
  std::vector<std::string> sources;
  std::string class_name;
  std::string old_version;  // A directory or a git revision.
  std::string new_version = ".";
  bool no_filter = false;
  bool allow_fixes = false;
  bool allow_untested = false;
};

// Returns the exit status. Throws Error.
int diff(const DiffOptions& options, const Settings& settings);

}  // namespace heddle
