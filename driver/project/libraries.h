// A compilation database has no link commands, but the build folder beside it often does.
#pragma once

#include <string>

#include "frontend/clang_runner.h"

namespace heddle {

// As -l flags: the system's libraries that Ninja's or CMake's files in the folder link with.
Words system_libraries(const std::string& build_folder);

}  // namespace heddle
