#include "jobs/reproduce/reproduce.h"

#include <memory>

#include "cli/command.h"
#include "support/text.h"

namespace heddle {

Command reproduce_command() {
  const auto options = std::make_shared<ReproduceOptions>();
  const auto set_pruning = [options](const std::string& text) {
    const std::vector<std::string>& all = pruning_strategies();
    options->pruning = text == "all" ? all : std::vector<std::string>();
    if (text == "all" || text == "none") return;
    for (const std::string& word : split(text, ',')) options->pruning.push_back(all[parse_word(word, all)]);
  };
  return {
      .name = "reproduce",
      .summary = "Turn a pasted crash stack into a test that fails in the same place",
      .examples = {"heddle reproduce --stack crash.txt -p build",
                   "heddle reproduce logger.h logger.cpp --stack crash.txt",
                   "heddle reproduce queue.h --class 'lib::Queue<int>' --stack - < server.log"},
      .shared = SharedOptions::Class,
      .rest = "CLANG-FLAGS",
      .options = {positional("HEADER",
                             "A path, or a name on the include path (default with -p: from the stack)",
                             options->header),
                  positional("SOURCE", "Source files that define the class's methods", options->sources),
                  required(path_option("stack", "FILE", "Text that holds the stack; - is standard input",
                                       options->stack)),
                  text_option("class", "NAME", "As written in C++ (default: from the stack)",
                              options->class_name),
                  {.name = "prune",
                   .value_name = "LIST",
                   .help = "all (default), none, or some of " + join(pruning_strategies(), ","),
                   .set = set_pruning,
                   .words = pruning_strategies()},
                  switch_option("no-rank", "Try the tests that pruning keeps in their order of generation",
                                options->no_rank)},
      .run = [options](const Settings& settings) { return reproduce(*options, settings); },
  };
}

}  // namespace heddle
