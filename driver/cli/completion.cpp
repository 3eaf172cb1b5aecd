// Completion scripts, made from the same tables as --help.
#include <cctype>
#include <iostream>
#include <memory>

#include "cli/command.h"
#include "support/error.h"
#include "support/text.h"

namespace heddle {
namespace {

struct CompletedFlag {
  std::string name;
  std::string help;
  bool takes_value;
};

std::vector<CompletedFlag> flags_of(const Command& command) {
  std::vector<CompletedFlag> flags{{"help", "List the options", false}};
  const auto add = [&](const OptionTable& options) {
    for (const Option& option : options) {
      if (std::isupper(static_cast<unsigned char>(option.name[0])) != 0) continue;
      flags.push_back({option.name, option.help, option.arity != Option::Arity::Switch});
    }
  };
  ClassOptions class_options;
  SearchOptions search;
  add(command.options);
  if (command.shared >= SharedOptions::Class) add(class_option_table(class_options));
  if (command.shared >= SharedOptions::Search) add(search_option_table(search));
  if (command.shared >= SharedOptions::Report) {
    add(report_option_table(search));
    flags.push_back({"config", "Settings in TOML", true});
  }
  return flags;
}

// The body of a shell function that sets `choices`, given $position, $command and $current. Empty means
// files.
std::string choose_words() {
  std::string names;
  std::string cases;
  for (const Command& command : all_commands()) {
    names += command.name + " ";
    cases += concat("      ", command.name, ") choices='");
    for (const CompletedFlag& flag : flags_of(command)) cases += concat("--", flag.name, " ");
    cases += "' ;;\n";
  }
  return concat("  local choices=\n  if ((position == 1)); then\n    choices='", names, "--help --version'\n",
                "  elif [[ $current == -* ]]; then\n    case $command in\n", cases, "    esac\n  fi\n");
}

std::string bash_script() {
  return concat(
      "_heddle() {\n  local position=$COMP_CWORD command=${COMP_WORDS[1]} "
      "current=${COMP_WORDS[COMP_CWORD]}\n",
      choose_words(), "  mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$current\")\n}\n",
      "complete -o default -F _heddle heddle\n");
}

std::string zsh_script() {
  return concat(
      "#compdef heddle\n  local position=$((CURRENT - 1)) command=${words[2]} current=${words[CURRENT]}\n",
      choose_words(), "  if [[ -n $choices ]]; then compadd -- ${=choices}; else _files; fi\n");
}

std::string fish_script() {
  std::string script;
  for (const Command& command : all_commands()) {
    script += concat("complete -c heddle -f -n __fish_use_subcommand -a ", command.name, " -d ",
                     shell_quote(command.summary), "\n");
    for (const CompletedFlag& flag : flags_of(command)) {
      script += concat("complete -c heddle -n '__fish_seen_subcommand_from ", command.name, "' -l ",
                       flag.name, flag.takes_value ? " -r" : "", " -d ", shell_quote(flag.help), "\n");
    }
  }
  return script;
}

}  // namespace

Command completion_command() {
  const auto shell = std::make_shared<std::string>();
  return {.name = "completion",
          .summary = "Print the completion script for a shell",
          .examples = {"source <(heddle completion bash)"},
          .shared = SharedOptions::None,
          .rest = "",
          .options = {required(positional("SHELL", "bash, zsh or fish", *shell))},
          .run = [shell](const Settings&) {
            constexpr std::string (*kScripts[])() = {bash_script, zsh_script, fish_script};
            std::cout << kScripts[parse_word(*shell, {"bash", "zsh", "fish"})]();
            return kExitClean;
          }};
}

}  // namespace heddle
