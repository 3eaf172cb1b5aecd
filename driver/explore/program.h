#pragma once

#include <string>
#include <vector>

namespace heddle {

// An instrumented executable: a user's program or a class's harness.
struct Program {
  std::string path;
  std::vector<std::string> arguments = {};
  std::string directory = {};  // Where it starts. Empty: the working directory.
};

}  // namespace heddle
