// heddle init: a starting configuration for one class.
#pragma once

#include <string>
#include <vector>

#include "config/settings.h"

namespace heddle {

struct InitOptions {
  std::string header;
  std::vector<std::string> sources;
  std::string class_name;
  std::string file = "heddle.toml";  // "-" is standard output.
};

// Adds a table for the class to the file, or starts the file. Returns the exit status.
int init(const InitOptions& options, const Settings& settings);

}  // namespace heddle
