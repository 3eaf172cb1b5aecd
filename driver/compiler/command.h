// Turns the arguments of heddle-cc or heddle-c++ into those of Clang.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace heddle {

struct ClangCommand {
  std::vector<std::string> arguments;  // Without the program's name.
  std::vector<std::string> warnings;
};

// Throws std::runtime_error for a build that cannot work with the runtime.
ClangCommand clang_command(const std::vector<std::string>& arguments);

bool has_header_extension(std::string_view path);

}  // namespace heddle
