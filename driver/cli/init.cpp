#include "jobs/init/init.h"

#include <filesystem>
#include <memory>

#include "cli/command.h"
#include "support/error.h"

namespace heddle {
namespace {

// To TOML, a header of nothing but #include lines is all comments, so init would add to it.
void require_own_file(const InitOptions& options, const Settings& settings) {
  const std::vector<std::string> includes = settings.class_options(options.class_name).includes;
  for (const auto& inputs : {std::vector{options.header}, options.sources, includes, settings.rest}) {
    for (const std::string& input : inputs) {
      if (std::error_code error; std::filesystem::equivalent(options.file, input, error))
        throw Error("--file would change " + options.file + ", which is an input of this command");
    }
  }
}

}  // namespace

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
      .run =
          [options](const Settings& settings) {
            require_own_file(*options, settings);
            return init(*options, settings);
          },
  };
}

}  // namespace heddle
