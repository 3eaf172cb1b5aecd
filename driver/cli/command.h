// A subcommand: flags in, one call out. Each has its own file and a line in commands.def.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "config/option.h"
#include "config/settings.h"

namespace heddle {

// Which of the shared options a command takes. Each includes those before it.
enum class SharedOptions : uint8_t { None, Report, Search, Class };

struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  SharedOptions shared = SharedOptions::None;
  std::string rest;  // What follows "--" ("CLANG-FLAGS"); empty if nothing may.
  // Its own arguments and options. heddle.toml holds the latter in a table with the command's name.
  // Their targets must outlive the Command: let `run` capture a shared_ptr to them.
  OptionTable options;
  std::string report_option = {};  // The one among them that names a file to write. Other paths are inputs.
  std::function<int(const Settings&)> run;  // Returns the exit status.
};

#define HEDDLE_COMMAND(name) Command name##_command();
#include "cli/commands.def"
#undef HEDDLE_COMMAND

std::vector<Command> all_commands();

// Parses the command line, reads heddle.toml and runs the command. Returns the exit status.
int run_command_line(std::vector<std::string> arguments);

}  // namespace heddle
