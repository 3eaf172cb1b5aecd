// ThreadSanitizer's suppression files: a line is "TYPE:PATTERN", or a comment that starts with #.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/search_options.h"

namespace heddle {

// Throws Error, which names `source` and the line.
std::vector<TsanSuppression> parse_tsan_suppressions(std::string_view text, const std::string& source);

// The file that a value of TSAN_OPTIONS names, or "".
std::string suppression_file_in(std::string_view tsan_options);

}  // namespace heddle
