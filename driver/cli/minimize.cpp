#include "jobs/minimize/minimize.h"

#include <memory>

#include "cli/command.h"

namespace heddle {

Command minimize_command() {
  const auto options = std::make_shared<MinimizeOptions>();
  return {
      .name = "minimize",
      .summary = "Reduce a failing stress test to a few calls, or any schedule to a few switches",
      .examples = {"heddle minimize heddle-out/crash-5f1c09.toml",
                   "heddle minimize heddle-out/crash-5f1c09.toml account.h --class bank::Account"},
      .shared = SharedOptions::Class,
      .rest = "CLANG-FLAGS",
      .options =
          {required(positional("SCHEDULE", "A file that a search wrote", options->schedule)),
           positional("HEADER", "A path, or a name on the include path", options->header),
           positional("SOURCE", "Source files that define the class's methods", options->sources),
           text_option("class", "NAME", "The class whose calls are to become a test", options->class_name),
           path_option("program", "PROGRAM", "Run this in place of the schedule's program", options->program),
           word_option("replay", "HOW", "guided (default), or unguided: random schedules, as a baseline",
                       {"guided", "unguided"}, options->steering)},
      .run = [options](const Settings& settings) { return minimize(*options, settings); },
  };
}

}  // namespace heddle
