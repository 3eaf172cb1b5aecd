// What of a project's own compile command applies to a harness.
#pragma once

#include <string>

#include "frontend/clang_runner.h"

namespace heddle {

struct ProjectFlags {
  // Macros, include paths, and options of the language and the processor. Each is one word, with an absolute
  // path. None loads or writes a file, since a schedule from someone else may name the database.
  Words flags;
  Words left_out;      // Those that may change what the source means, but that Clang cannot use here.
  std::string object;  // The output.
};

// `command` starts with the compiler, which may be GCC, and runs in `directory`.
ProjectFlags project_flags(const Words& command, const std::string& directory);

// Takes out of the user's flags those of GCC's -f and -m options that Clang lacks, and returns them.
Words remove_gcc_flags(Words& flags);

}  // namespace heddle
