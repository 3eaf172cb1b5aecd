// heddle scan: finds the classes of a project that are meant to be shared, and checks each.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "config/settings.h"

namespace heddle {

struct ScanOptions {
  std::string folder;
  std::vector<std::string> classes;
  std::vector<std::string> skips;
  std::string since;  // A git revision.
  uint32_t required_percent = 0;
  bool lists_only = false;
};

// Returns the exit status. Throws Error.
int scan(const ScanOptions& options, const Settings& settings);

}  // namespace heddle
