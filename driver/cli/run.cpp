#include <memory>

#include "cli/command.h"
#include "jobs/run/program_search.h"
#include "jobs/run/run.h"

namespace heddle {

Command run_command() {
  auto program = std::make_shared<std::string>();
  auto as_whole = std::make_shared<bool>();
  return {
      .name = "run",
      .summary = "Search the schedules of a program or test suite",
      .examples = {"heddle-c++ -g -O1 stress.cpp -o stress && heddle run ./stress",
                   "heddle run ./unit_tests --time 1m --fail-fast -- --gtest_filter='Queue.*'",
                   "heddle run ./stress --executions 100000 --shard 2/8 --json shard-2.json"},
      .shared = SharedOptions::Search,
      .rest = "PROGRAM-ARGS",
      .options = {required(positional("PROGRAM", "Built with heddle-c++ or heddle-cc", *program)),
                  switch_option("whole-program",
                                "Search a test suite as one program, for tests that depend on each other",
                                *as_whole)},
      .run =
          [program, as_whole](const Settings& settings) {
            return run_program(locate_program(*program, settings.rest), *as_whole, settings.search);
          },
  };
}

}  // namespace heddle
