// The tests of a GoogleTest, Catch2, doctest or Boost.Test program.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "explore/program.h"
#include "explore/site_table.h"

namespace heddle {

enum class Framework : uint8_t { GoogleTest, Catch2, Catch3, Doctest, BoostTest };

// By the function with which it registers its tests.
std::optional<Framework> framework_of(const SiteTable& sites);

// Those that its arguments select. Runs it once. Empty if it does not list them.
std::vector<std::string> list_tests(const Program& program, Framework framework);
std::vector<std::string> parse_test_list(std::string_view text, Framework framework);

// To follow the program's own arguments.
std::string argument_selecting(const std::string& test, Framework framework);

}  // namespace heddle
