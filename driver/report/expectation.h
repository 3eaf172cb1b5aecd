// Failed expectations in what a test framework printed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace heddle {

struct FailedExpectation {
  std::string test;
  std::string file;
  uint32_t line = 0;
  std::string text;  // Several lines, as the framework printed them.
};

// The first one in the console output of GoogleTest, Catch2, doctest or Boost.Test.
std::optional<FailedExpectation> find_failed_expectation(std::string_view output);

// FailedExpectation::text without the values that were found instead.
std::string what_was_expected(std::string_view text);

}  // namespace heddle
