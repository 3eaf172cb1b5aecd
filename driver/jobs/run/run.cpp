#include "jobs/run/run.h"

#include <algorithm>
#include <iostream>

#include "jobs/run/program_search.h"
#include "jobs/run/suite_search.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

// None if it is to be searched as one program.
std::vector<std::string> chosen_tests(const Program& program, std::optional<Framework> framework,
                                      const SuiteOptions& suite) {
  const std::vector<std::string> all =
      framework ? list_tests(program, *framework) : std::vector<std::string>();
  if (all.empty() && (suite.only_lists || !suite.tests.empty()))
    throw Error(
        concat(display_path(program.path), " lists no tests of GoogleTest, Catch2, doctest or Boost.Test"));
  for (const std::string& test : suite.tests) {
    if (std::ranges::count(all, test) == 0)
      throw Error(concat("there is no test '", test, "'; did you mean '", nearest(test, all), "'?"));
  }
  return suite.tests.empty() ? all : suite.tests;
}

int print_tests(const Program& program, const SuiteOptions& suite, const SearchOptions& options) {
  Budget budget(options);
  const Explorer explorer(program, options, budget);
  for (const std::string& test : chosen_tests(explorer.program(), framework_of(explorer.sites()), suite))
    std::cout << printable(test) << '\n';
  return kExitClean;
}

}  // namespace

int run_program(const Program& program, const SuiteOptions& suite, const SearchOptions& options) {
  if (suite.as_whole && !suite.tests.empty()) throw Error("give --test or --whole-program, not both");
  if (suite.only_lists) return print_tests(program, suite, options);
  Budget budget(options);
  Reporter reporter("run", options, budget);
  reporter.report().scope.subject = display_path(program.path);
  return reporter.conduct([&] {
    Explorer explorer(program, options, budget);
    const std::optional<Framework> framework = suite.as_whole ? std::nullopt : framework_of(explorer.sites());
    const std::vector<std::string> tests = chosen_tests(explorer.program(), framework, suite);
    if (!tests.empty()) return search_suite(explorer, *framework, tests, options, reporter);
    if (framework)
      reporter.report().scope.notes.emplace_back(
          "It did not list its tests, so it was searched as one program.");
    budget.count_tests();
    ProgramSearch(explorer, options, reporter).run();
  });
}

}  // namespace heddle
