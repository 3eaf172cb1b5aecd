// `heddle run`.
#pragma once

#include "config/search_options.h"
#include "explore/program.h"

namespace heddle {

// A test suite is searched test by test, unless `as_whole`.
int run_program(const Program& program, bool as_whole, const SearchOptions& options);

}  // namespace heddle
