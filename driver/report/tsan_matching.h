#pragma once

#include "config/search_options.h"
#include "report/finding.h"

namespace heddle {

// By --tsan-suppressions, by the file in TSAN_OPTIONS, or by the program's __tsan_default_suppressions.
// Throws Error if one of those cannot be read.
bool is_suppressed_for_tsan(const Finding& finding, const SearchOptions& options);

}  // namespace heddle
