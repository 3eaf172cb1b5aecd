// `heddle run` on a test suite: each test is searched alone, as a program of its own.
#pragma once

#include <string>
#include <vector>

#include "explore/explorer.h"
#include "jobs/run/test_list.h"
#include "report/reporter.h"

namespace heddle {

// `whole` is the program with the user's arguments. Throws Error if nothing was found and too little was
// tested.
void search_suite(Explorer& whole, Framework framework, const std::vector<std::string>& tests,
                  const SearchOptions& options, Reporter& reporter);

}  // namespace heddle
