// `heddle run`.
#pragma once

#include <string>
#include <vector>

#include "config/search_options.h"
#include "explore/program.h"

namespace heddle {

// For a test suite, which is otherwise searched test by test.
struct SuiteOptions {
  bool as_whole = false;
  bool only_lists = false;
  std::vector<std::string> tests;  // Empty: all.
};

int run_program(const Program& program, const SuiteOptions& suite, const SearchOptions& options);

}  // namespace heddle
