#include "jobs/scan/scan.h"

#include <memory>

#include "cli/command.h"

namespace heddle {

Command scan_command() {
  const auto options = std::make_shared<ScanOptions>();
  return {
      .name = "scan",
      .summary = "Find the classes of a project that are meant to be shared, and check each",
      .examples = {"heddle scan -p build", "heddle scan include --html report.html"},
      .shared = SharedOptions::Class,
      .rest = "CLANG-FLAGS",
      .options = {positional("DIR", "The project, or with -p a part of it", options->folder),
                  list_option("class", "NAME", "Only these (a name, or a glob with *)", options->classes),
                  list_option("skip", "NAME", "Not these: classes or files, likewise", options->skips),
                  text_option("since", "REVISION", "Only what has changed since the merge base with it",
                              options->since),
                  switch_option("list", "Only list the candidates", options->lists_only),
                  number_option("require-tested",
                                "Exit with 2 if fewer per cent of the candidates were tested",
                                options->required_percent, 0, 100)},
      .run = [options](const Settings& settings) { return scan(*options, settings); },
  };
}

}  // namespace heddle
