// heddle check: generates concurrent tests for a class and reports what breaks it.
#pragma once

#include <string>
#include <vector>

#include "classes/generator.h"
#include "config/settings.h"

namespace heddle {

struct CheckOptions {
  std::string header;
  std::vector<std::string> sources;
  std::string class_name;  // Empty: every class of the header that is meant to be shared.
  Guidance guidance = Guidance::Guided;
};

// Returns the exit status. Throws Error.
int check(const CheckOptions& options, const Settings& settings);

}  // namespace heddle
