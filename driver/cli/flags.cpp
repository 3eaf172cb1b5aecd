#include "compiler/flags.h"

#include <algorithm>
#include <iostream>
#include <iterator>
#include <memory>

#include "cli/command.h"
#include "support/error.h"
#include "support/text.h"

namespace heddle {

Command flags_command() {
  struct Wanted {
    bool compile = false;
    bool link = false;
  };
  const auto wanted = std::make_shared<Wanted>();
  return {
      .name = "flags",
      .summary = "Print the flags with which plain Clang builds a program for Heddle",
      .examples = {"clang++-19 $(heddle flags --compile) -c stress.cpp",
                   "clang++-19 $(heddle flags --link) stress.o -o stress"},
      .shared = SharedOptions::None,
      .rest = "",
      .options = {switch_option("compile", "The flags for compiling", wanted->compile),
                  switch_option("link", "The flags for linking; put them before any library", wanted->link)},
      .run = [wanted](const Settings&) {
        if (!wanted->compile && !wanted->link) throw Error("say which flags: --compile, --link or both");
        std::vector<std::string> flags = wanted->compile ? compile_flags() : std::vector<std::string>();
        if (wanted->link) std::ranges::copy(link_flags(), std::back_inserter(flags));
        for (std::string& flag : flags) flag = shell_quote(flag);
        std::cout << join(flags, " ") << '\n';
        return kExitClean;
      }};
}

}  // namespace heddle
