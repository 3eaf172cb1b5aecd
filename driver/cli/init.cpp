#include "jobs/init/init.h"

#include <memory>

#include "cli/command.h"

namespace heddle {

Command init_command() {
  const auto options = std::make_shared<InitOptions>();
  return {
      .name = "init",
      .summary = "Write a commented heddle.toml for a class",
      .examples = {"heddle init queue.h --class 'lib::Queue<int>'"},
      .shared = SharedOptions::Class,
      .rest = "CLANG-FLAGS",
      .options = {required(positional("HEADER", "A path, or a name on the include path", options->header)),
                  positional("SOURCE", "Source files that define the class's methods", options->sources),
                  required(text_option("class", "NAME", "As written in C++", options->class_name)),
                  text_option("file", "FILE", "Where to write it (default heddle.toml; - prints it)",
                              options->file)},
      .run = [options](const Settings& settings) { return init(*options, settings); },
  };
}

}  // namespace heddle
