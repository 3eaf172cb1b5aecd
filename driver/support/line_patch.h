#pragma once

#include <string>
#include <string_view>

namespace heddle {

// A unified diff for `patch -p1` and `git apply`, between two texts that have the same number of lines.
std::string line_patch(const std::string& path, std::string_view before, std::string_view after);

}  // namespace heddle
