// The only file that includes CLI11, which is slow to compile.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <deque>

#include "cli/command.h"
#include "compiler/installation.h"
#include "config/config_file.h"
#include "report/outputs.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

class HelpFormatter : public CLI::Formatter {
 public:
  explicit HelpFormatter(std::string rest) : rest_(std::move(rest)) { column_width(28); }

  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_type_name().empty() ? "" : " " + option->get_type_name();
  }

  std::string make_usage(const CLI::App* app, std::string name) const override {
    const std::string usage(trim(Formatter::make_usage(app, name)));
    return concat('\n', usage, rest_.empty() ? "" : " [-- " + rest_ + "]", '\n');
  }

 private:
  std::string rest_;
};

// Flags are parsed first, to learn of --config, and take effect after that file.
class Subcommand {
 public:
  Subcommand(CLI::App& parent, Command command)
      : command_(std::move(command)), app_(parent.add_subcommand(command_.name, command_.summary)) {
    app_->formatter(std::make_shared<HelpFormatter>(command_.rest));
    app_->footer(command_.examples.empty() ? "" : "Examples:\n  " + join(command_.examples, "\n  "));
    declare(command_.options, "Options");
    if (command_.shared >= SharedOptions::Class) declare(class_option_table(class_scratch_), kClassGroup);
    if (command_.shared >= SharedOptions::Search) declare(search_option_table(settings_.search), "Search");
    if (command_.shared >= SharedOptions::Report) {
      declare(report_option_table(settings_.search), "Report");
      app_->add_option("--config", config_, "Settings in TOML (default: heddle.toml, if present)")
          ->type_name("FILE");
    }
  }

  const Command& command() const { return command_; }
  bool chosen() const { return app_->parsed(); }

  int run(std::vector<std::string> rest, const CommandTables& tables) {
    if (command_.rest.empty() && !rest.empty())
      throw Error("'heddle " + command_.name + "' takes nothing after --");
    settings_.rest = std::move(rest);
    if (config_.empty() && command_.shared != SharedOptions::None &&
        std::filesystem::exists(kConfigFileName)) {
      config_ = kConfigFileName;
    }
    if (!config_.empty()) {
      apply_config(read_small_file(config_, kMostConfigMegabytes, "a configuration file"), config_, settings_,
                   tables);
    }
    for (const auto& [option, flag] : flags_) apply(option, *flag);
    check_paths();
    try {
      return command_.run(settings_);
    } catch (const Error& error) {
      if (command_.shared >= SharedOptions::Report)
        write_error_reports(command_.name, error.what(), settings_.search);
      throw;
    }
  }

 private:
  static constexpr const char* kClassGroup = "The class";

  void declare(const OptionTable& options, const std::string& group) {
    for (const Option& option : options) {
      std::string name = option.is_positional() ? option.name : "--" + option.name;
      if (option.letter != 0) name = concat('-', option.letter, ',', name);
      CLI::Option* flag =
          option.arity == Option::Arity::Switch ? app_->add_flag(name) : app_->add_option(name);
      flag->description(option.help)
          ->type_name(option.value_name)
          ->group(group)
          ->required(option.required)
          ->take_all();
      if (option.is_positional() && option.arity == Option::Arity::Many)
        flag->expected(1, -1)->allow_extra_args();
      flags_.emplace_back(option, flag);
    }
  }

  void check_paths() const {
    protect_inputs(settings_.rest);
    protect_inputs({config_, settings_.search.baseline});
    std::vector<ReportPath> reports = report_paths(settings_.search);
    for (const Option& option : command_.options) {
      if (!option.get || (!option.is_path && !option.is_positional())) continue;
      if (option.name != command_.report_option) {
        protect_inputs(option.get());
        continue;
      }
      for (const std::string& path : option.get()) reports.push_back({option.name, path});
    }
    check_report_paths(reports);
  }

  void apply(const Option& option, const CLI::Option& flag) {
    if (flag.count() == 0) return;
    try {
      for (const std::string& value : flag.results()) option.set(value);
    } catch (const Error& error) {
      throw Error(concat(flag.get_name(), ": ", error.what()));
    }
    if (flag.get_group() == kClassGroup) settings_.class_flags.push_back({option.name, flag.results()});
  }

  Command command_;
  CLI::App* app_;
  Settings settings_;
  ClassOptions class_scratch_;
  std::string config_;
  std::vector<std::pair<Option, const CLI::Option*>> flags_;
};

// CLI11 only says that a word was not expected.
std::string explain_extras(const CLI::App& app, const std::string& word) {
  const bool in_command = !app.get_subcommands().empty();
  std::vector<std::string> names;
  if (!in_command) {
    for (const CLI::App* command : app.get_subcommands(nullptr)) names.push_back(command->get_name());
    return concat("unknown command '", word, "'; did you mean '", nearest(word, names), "'?");
  }
  const CLI::App& command = *app.get_subcommands().front();
  if (!word.starts_with("--")) return concat("unexpected argument '", word, "'; should it follow --?");
  for (const CLI::Option* option : command.get_options()) names.push_back(option->get_name());
  return concat("unknown option '", word, "'; did you mean '", nearest(word, names),
                "', or should it follow --?");
}

CommandTables own_options(const std::deque<Subcommand>& subcommands) {
  CommandTables tables;
  for (const Subcommand& subcommand : subcommands) {
    std::ranges::remove_copy_if(subcommand.command().options,
                                std::back_inserter(tables[subcommand.command().name]),
                                &Option::is_positional);
  }
  return tables;
}

}  // namespace

int run_command_line(std::vector<std::string> arguments) {
  CLI::App app("Heddle finds, reproduces and explains concurrency bugs in C and C++.", "heddle");
  app.formatter(std::make_shared<HelpFormatter>(""));
  app.set_version_flag("--version",
                       concat("heddle ", installation().version, " (LLVM ", installation().llvm_major, ")"));
  app.require_subcommand(0, 1);
  app.footer(
      "Examples:\n"
      "  heddle check queue.h --class 'lib::Queue<int>'\n"
      "  heddle-c++ -g stress.cpp -o stress && heddle run ./stress\n\n"
      "'heddle COMMAND --help' lists a command's options.\n"
      "A search exits with 0 if it found nothing, 1 on a finding, and 2 if it could not do the job.");
  std::deque<Subcommand> subcommands;
  for (Command& command : all_commands()) subcommands.emplace_back(app, std::move(command));

  const auto dashes = std::ranges::find(arguments, "--");
  std::vector<std::string> rest(dashes == arguments.end() ? dashes : dashes + 1, arguments.end());
  try {
    app.parse(std::vector(std::make_reverse_iterator(dashes), arguments.rend()));
  } catch (const CLI::Success& success) {
    return app.exit(success);
  } catch (const CLI::ParseError& error) {
    const std::vector<std::string> extras = app.remaining(/*recurse=*/true);
    throw Error(extras.empty() ? concat(error.what(), "; see --help") : explain_extras(app, extras.front()));
  }
  for (Subcommand& subcommand : subcommands) {
    if (subcommand.chosen()) return subcommand.run(std::move(rest), own_options(subcommands));
  }
  std::cerr << app.help();
  return kExitError;
}

}  // namespace heddle
