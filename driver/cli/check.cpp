#include "jobs/check/check.h"

#include <memory>

#include "cli/command.h"

namespace heddle {

Command check_command() {
  const auto options = std::make_shared<CheckOptions>();
  return {
      .name = "check",
      .summary = "Generate concurrent tests for a class and report what breaks it",
      .examples = {"heddle check account.h --class bank::Account",
                   "heddle check boost/lockfree/spsc_queue.hpp --class 'boost::lockfree::spsc_queue<int>' "
                   "--construct 2 --one-thread push --one-thread pop"},
      .shared = SharedOptions::Class,
      .rest = "CLANG-FLAGS",
      .options = {required(positional("HEADER", "A path, or a name on the include path", options->header)),
                  positional("SOURCE", "Source files that define the class's methods", options->sources),
                  text_option("class", "NAME", "As written in C++ (default: each that synchronises)",
                              options->class_name),
                  word_option("generate", "HOW", "guided (default), or blind: random tests, as a baseline",
                              {"guided", "blind"}, options->guidance)},
      .run = [options](const Settings& settings) { return check(*options, settings); },
  };
}

}  // namespace heddle
