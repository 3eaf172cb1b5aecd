#include <memory>

#include "cli/command.h"
#include "jobs/run/program_search.h"
#include "jobs/run/run.h"

namespace heddle {

Command run_command() {
  auto program = std::make_shared<std::string>();
  auto suite = std::make_shared<SuiteOptions>();
  return {
      .name = "run",
      .summary = "Search the schedules of a program or test suite",
      .examples = {"heddle-c++ -g -O1 stress.cpp -o stress && heddle run ./stress",
                   "heddle run ./unit_tests --time 1m --fail-fast -- --gtest_filter='Queue.*'",
                   "heddle run ./stress --executions 100000 --shard 2/8 --json shard-2.json"},
      .shared = SharedOptions::Search,
      .rest = "PROGRAM-ARGS",
      .options = {positional("PROGRAM", "Built with heddle-c++ or heddle-cc. It may also follow --",
                             *program),
                  list_option("test", "NAME", "Search only this test of a suite", suite->tests),
                  switch_option("list-tests", "Print the names of a suite's tests", suite->only_lists),
                  switch_option("whole-program",
                                "Search a suite as one program, for tests that depend on each other",
                                suite->as_whole)},
      .run =
          [program, suite](const Settings& settings) {
            // A test runner puts the program and its arguments after whatever it is given as a wrapper.
            std::vector<std::string> words = settings.rest;
            if (!program->empty()) words.insert(words.begin(), *program);
            if (words.empty()) throw Error("PROGRAM is required");
            return run_program(locate_program(words.front(), {words.begin() + 1, words.end()}), *suite,
                               settings.search);
          },
  };
}

}  // namespace heddle
