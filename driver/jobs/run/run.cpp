#include "jobs/run/run.h"

#include "jobs/run/program_search.h"
#include "jobs/run/suite_search.h"
#include "support/files.h"

namespace heddle {

int run_program(const Program& program, bool as_whole, const SearchOptions& options) {
  Budget budget(options);
  Reporter reporter("run", options, budget);
  reporter.report().scope.subject = display_path(program.path);
  return reporter.conduct([&] {
    Explorer explorer(program, options, budget);
    if (const std::optional<Framework> framework = as_whole ? std::nullopt : framework_of(explorer.sites())) {
      const std::vector<std::string> tests = list_tests(explorer.program(), *framework);
      if (!tests.empty()) return search_suite(explorer, *framework, tests, options, reporter);
      reporter.report().scope.notes.emplace_back(
          "It did not list its tests, so it was searched as one program.");
    }
    budget.count_tests();
    ProgramSearch(explorer, options, reporter).run();
  });
}

}  // namespace heddle
