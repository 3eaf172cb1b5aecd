// Code that GCC compiles and Clang does not. Clang calls itself GCC 4.2, so a test for a recent GCC fails.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace heddle {

// The lines that a preprocessor has not skipped, by file. System headers are left out.
struct LiveLines {
  std::map<std::string, std::vector<bool>> files;
  bool tests_compiler = false;  // One of the files asks which compiler this is.
};

// Makes Clang's preprocessor pass for that of a recent GCC.
std::vector<std::string> flags_of_gcc();

// As in "gauge.h:17-18".
std::set<std::string> gcc_only_code(const LiveLines& clang, const LiveLines& gcc);

// For the summary.
std::string gcc_only_note(const std::set<std::string>& places);

}  // namespace heddle
