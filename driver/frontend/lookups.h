// The paths at which Clang looks for a file. A file that appears at one of them may change a build, by
// shadowing a header or by satisfying __has_include, and no dependency file lists it.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "llvm/Support/VirtualFileSystem.h"

namespace heddle {

// With absolute paths.
struct Lookups {
  std::set<std::string> read;
  std::set<std::string> missing;
  std::set<std::string> gcc_only;  // See gcc_only_code.
};

// The real file system, noting each lookup in `lookups`, which must outlive it.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> recording_file_system(Lookups& lookups);

// Preprocesses in this process. `command` starts with the compiler and names one source.
Lookups preprocessor_lookups(std::vector<std::string> command);
// Likewise. False after an error.
bool preprocesses(std::vector<std::string> command);

}  // namespace heddle
