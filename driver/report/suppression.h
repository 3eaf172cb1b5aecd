#pragma once

#include "config/search_options.h"
#include "report/finding.h"

namespace heddle {

// By --suppress, by a rule of heddle.toml or by one of ThreadSanitizer's. A function or a file may be
// anywhere in any of its stacks.
bool is_suppressed(const Finding& finding, const SearchOptions& options);

}  // namespace heddle
