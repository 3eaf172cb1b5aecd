// Completion scripts, made from the same tables as --help.
#include <iostream>
#include <memory>

#include "cli/command.h"
#include "support/error.h"
#include "support/text.h"

namespace heddle {
namespace {

OptionTable options_of(const Command& command) {
  static ClassOptions class_options;
  static SearchOptions search;
  OptionTable all = command.options;
  const auto add = [&](const OptionTable& more) { all.insert(all.end(), more.begin(), more.end()); };
  if (command.shared >= SharedOptions::Class) add(class_option_table(class_options));
  if (command.shared >= SharedOptions::Search) add(search_option_table(search));
  if (command.shared >= SharedOptions::Report) {
    add(report_option_table(search));
    add({{"config", "FILE", "Settings in TOML", Option::Arity::One, nullptr}});
  }
  add({{"help", "", "List the options", Option::Arity::Switch, nullptr}});
  return all;
}

// Where there are no choices, bash offers files.
std::string bash_script() {
  std::string names;
  std::string cases;
  const auto add_case = [&](const std::string& pattern, const std::vector<std::string>& choices) {
    cases += concat("    ", pattern, ") choices='", join(choices, " "), "' ;;\n");
  };
  for (const Command& command : all_commands()) {
    names += command.name + " ";
    std::vector<std::string> flags;
    for (const Option& option : options_of(command)) {
      const std::string previous = option.is_positional() ? command.name : "--" + option.name;
      if (!option.is_positional()) flags.push_back(previous);
      if (!option.words.empty()) add_case(concat(command.name, ',', previous, ",*"), option.words);
    }
    add_case(command.name + ",*,-*", flags);
  }
  return concat(R"(_heddle() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices=
  # The = of --flag=value is a word of its own.
  [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
  current=${current#=}
  case ${COMP_WORDS[1]},$previous,$current in
)",
                cases, "  esac\n  ((COMP_CWORD > 1)) || choices='", names, R"(--help --version'
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}
complete -o default -F _heddle heddle
)");
}

// One argument of zsh's _arguments.
std::string zsh_specification(const Option& option) {
  const std::string values = option.words.empty() ? "_files" : concat('(', join(option.words, " "), ')');
  const char* repeats = option.arity == Option::Arity::Many ? "*" : "";
  if (option.is_positional()) return concat(repeats, ':', option.name, ':', values);
  if (option.arity == Option::Arity::Switch) return concat("--", option.name, '[', option.help, ']');
  return concat(repeats, "--", option.name, "=[", option.help, "]:", option.value_name, ':', values);
}

std::string zsh_script() {
  std::string commands;
  std::string cases;
  for (const Command& command : all_commands()) {
    commands += concat("\n    ", shell_quote(concat(command.name, ':', command.summary)));
    cases += concat("    ", command.name, ") _arguments");
    for (const Option& option : options_of(command))
      cases += concat(" \\\n      ", shell_quote(zsh_specification(option)));
    cases += " ;;\n";
  }
  return concat("#compdef heddle\n_heddle() {\n  local -a subcommands=(", commands, R"()
  if ((CURRENT == 2)); then _describe command subcommands; return; fi
  if ((${words[(i)--]} < CURRENT)); then _files; return; fi
  shift words
  ((CURRENT--))
  case $words[1] in
)",
                cases, R"(  esac
}
# Loaded from $fpath, or sourced.
if [[ $funcstack[1] == _heddle ]]; then _heddle; else compdef _heddle heddle; fi
)");
}

std::string fish_script() {
  std::string script;
  for (const Command& command : all_commands()) {
    script += concat("complete -c heddle -f -n __fish_use_subcommand -a ", command.name, " -d ",
                     shell_quote(command.summary), "\n");
    for (const Option& option : options_of(command)) {
      if (option.is_positional() && option.words.empty()) continue;
      script += concat("complete -c heddle -n '__fish_seen_subcommand_from ", command.name, "'");
      if (!option.is_positional())
        script += concat(" -l ", option.name, option.arity == Option::Arity::Switch ? "" : " -r");
      if (!option.words.empty()) script += concat(" -f -a '", join(option.words, " "), "'");
      script += concat(" -d ", shell_quote(option.help), "\n");
    }
  }
  return script;
}

}  // namespace

Command completion_command() {
  static const std::vector<std::string> kShells = {"bash", "zsh", "fish"};
  const auto shell = std::make_shared<std::string>();
  return {.name = "completion",
          .summary = "Print the completion script for a shell",
          .examples = {"source <(heddle completion bash)"},
          .shared = SharedOptions::None,
          .rest = "",
          .options = {offering(kShells, required(positional("SHELL", "bash, zsh or fish", *shell)))},
          .run = [shell](const Settings&) {
            constexpr std::string (*kScripts[])() = {bash_script, zsh_script, fish_script};
            std::cout << kScripts[parse_word(*shell, kShells)]();
            return kExitClean;
          }};
}

}  // namespace heddle
