// Where the parts of this Heddle are. The build tree and an installed tree have the same layout.
#pragma once

#include <filesystem>
#include <string>

namespace heddle {

struct Installation {
  std::string version;
  int llvm_major = 0;  // The plugin loads only into a Clang of this version.
  std::filesystem::path clang;
  std::filesystem::path clang_cxx;
  std::filesystem::path clang_resource_dir;  // Clang's own headers and compiler-rt.
  std::filesystem::path bin_dir;             // heddle, heddle-cc, heddle-c++
  std::filesystem::path resource_dir;        // lib/heddle, which holds all that follows.
  std::filesystem::path plugin;
  std::filesystem::path runtime;
  std::filesystem::path include_dir;  // <heddle/heddle.h>, <heddle/abi/*.h>
  std::filesystem::path shim_dir;     // Headers that go in front of the standard library's.
};

// The installation that the running program belongs to.
const Installation& installation();

}  // namespace heddle
