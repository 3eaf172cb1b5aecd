#include "jobs/diff/diff.h"

#include <memory>

#include "cli/command.h"

namespace heddle {

Command diff_command() {
  const auto options = std::make_shared<DiffOptions>();
  return {
      .name = "diff",
      .summary = "Find concurrent tests that tell two versions of a class apart",
      .examples = {"heddle diff include/account.h --class bank::Account --old main",
                   "heddle diff account.h --class bank::Account --old release-1 --new release-2"},
      .shared = SharedOptions::Class,
      .rest = "CLANG-FLAGS",
      .options =
          {required(positional("HEADER", "Relative to the folder of each version", options->header)),
           positional("SOURCE", "Source files that define the class's methods, likewise", options->sources),
           required(text_option("class", "NAME", "As written in C++", options->class_name)),
           required(text_option("old", "X", "A directory or a git revision", options->old_version)),
           text_option("new", "X", "Likewise (default: the working tree)", options->new_version),
           switch_option("allow-fixes", "A fix, or a mere new order of results, does not make the status 1",
                         options->allow_fixes),
           switch_option("allow-untested", "Changed code that was not tested does not make the status 2",
                         options->allow_untested),
           switch_option("no-filter", "Compare the schedules of every test", options->no_filter)},
      .run = [options](const Settings& settings) { return diff(*options, settings); },
  };
}

}  // namespace heddle
