#include "jobs/regress/regress.h"

#include <memory>

#include "cli/command.h"
#include "jobs/run/program_search.h"

namespace heddle {

Command regress_command() {
  struct Options {
    std::string older;
    std::string newer;
    bool no_impact = false;
    bool allow_untested = false;
  };
  const auto options = std::make_shared<Options>();
  return {
      .name = "regress",
      .summary = "Find the concurrency faults that a change brought into a test program",
      .examples = {"heddle regress --old main/stress --new build/stress",
                   "heddle regress --old main/unit_tests --new build/unit_tests -- --gtest_filter='Queue.*'"},
      .shared = SharedOptions::Search,
      .rest = "PROGRAM-ARGS",
      .options = {required(path_option("old", "PROGRAM", "The build before the change", options->older)),
                  required(path_option("new", "PROGRAM", "The build after it", options->newer)),
                  switch_option("allow-untested",
                                "Changed code that was not tested does not make the status 2",
                                options->allow_untested),
                  switch_option("no-impact", "Predict over the whole program, as a baseline",
                                options->no_impact)},
      .run =
          [options](const Settings& settings) {
            return regress(locate_program(options->older, settings.rest),
                           locate_program(options->newer, settings.rest),
                           {.uses_impact = !options->no_impact, .allow_untested = options->allow_untested},
                           settings.search);
          },
  };
}

}  // namespace heddle
