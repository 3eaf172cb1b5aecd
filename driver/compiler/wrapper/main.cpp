// heddle-cc and heddle-c++: Clang with the plugin and the runtime.
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <exception>
#include <string>
#include <system_error>
#include <vector>

#include "compiler/command.h"
#include "compiler/installation.h"

int main(int argc, char** argv) try {
  heddle::ClangCommand command = heddle::clang_command({argv + 1, argv + argc});
  for (const std::string& warning : command.warnings) {
    std::fprintf(stderr, "%s: warning: %s\n", program_invocation_short_name, warning.c_str());
  }
  std::string clang = HEDDLE_WRAPS_CXX ? heddle::installation().clang_cxx : heddle::installation().clang;
  std::vector<char*> words{clang.data()};
  for (std::string& argument : command.arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  execv(clang.c_str(), words.data());
  throw std::system_error(
      errno, std::generic_category(),
      "needs Clang " + std::to_string(heddle::installation().llvm_major) + " at " + clang);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s: error: %s\n", program_invocation_short_name, error.what());
  return 2;
}
