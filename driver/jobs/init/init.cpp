#include "jobs/init/init.h"

#include <algorithm>
#include <filesystem>
#include <iostream>

#include "classes/class_under_test.h"
#include "config/rules.h"
#include "config/toml_file.h"
#include "frontend/frontend.h"
#include "scenario/text.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

std::string commented(std::string_view text) {
  const std::string plain = printable(text);
  std::string lines;
  for (const std::string_view line : lines_of(plain)) lines += concat(line.empty() ? "#" : "# ", line, '\n');
  return lines;
}

std::string toml_list(const std::vector<std::string>& items) {
  std::vector<std::string> quoted;
  std::ranges::transform(items, std::back_inserter(quoted), toml_string);
  return concat('[', join(quoted, ", "), ']');
}

class StartingFile {
 public:
  StartingFile(const ClassModel& model, const ClassOptions& given) : model_(model), given_(given) {}

  std::string table(const std::string& class_name) const {
    return concat("[class.", toml_string(class_name), "]\n", commented(inventory()), selection(), contract(),
                  oracles());
  }

 private:
  std::string inventory() const {
    std::string text = "Heddle makes calls like these:\n";
    for (uint32_t i = 0; i < model_.operations.size(); ++i) {
      const Operation& operation = model_.operations[i];
      const bool is_offered = operation.kind == OperationKind::Destructor
                                  ? !operation.destroys_object() && !operation.is_implied_only
                                  : operation.kind <= OperationKind::Member;
      if (!is_offered || (model_.is_singleton && operation.constructs_object())) continue;
      text += concat("  ", describe_example(model_, i),
                     operation.sequential_only ? "  (never while threads run)" : "", '\n');
    }
    if (std::ranges::all_of(model_.skipped, &UncalledMethod::by_request)) return text;
    text += "It does not call:\n";
    for (const UncalledMethod& method : model_.skipped) {
      if (!method.by_request) text += concat("  ", method.signature, ": ", method.reason, '\n');
    }
    return text;
  }

  // The methods whose names fit the rule, or all without one; if there are none, a placeholder.
  std::vector<std::string> named(std::optional<Rule> rule) const {
    std::vector<std::string> names;
    for (const uint32_t method : model_.methods()) {
      const std::string& name = model_.operations[method].name;
      if ((!rule || fits(*rule, name)) && std::ranges::find(names, name) == names.end())
        names.push_back(name);
    }
    return names.empty() ? std::vector<std::string>{"METHOD"} : names;
  }

  // What the command line said is in force, and anything else is a suggestion.
  static std::string setting(std::string_view comment, std::string_view key,
                             const std::vector<std::string>& given,
                             const std::vector<std::string>& suggested) {
    return concat('\n', commented(comment), given.empty() ? "# " : "", key, " = ",
                  toml_list(given.empty() ? suggested : given), '\n');
  }

  static std::string setting(std::string_view comment, std::string_view key, const std::string& given,
                             const std::string& suggested) {
    return concat('\n', commented(comment), given.empty() ? "# " : "", key, " = ",
                  toml_string(given.empty() ? suggested : given), '\n');
  }

  std::string selection() const {
    std::vector<std::string> arguments;
    for (const ArgumentExpression& argument : given_.arguments)
      arguments.push_back(concat(argument.target, '=', argument.expression));
    return setting("Step only these.", "method", given_.methods, named(std::nullopt)) +
           setting("Never call these.", "exclude", given_.exclude, {"METHOD"}) +
           setting("Constructor arguments, as C++. Otherwise Heddle keeps the constructors that work.",
                   "construct", given_.construct, {"ARGS"}) +
           setting("Values for a parameter, by method.parameter, by name or by type.", "argument", arguments,
                   {"NAME=EXPRESSION"}) +
           setting("Rules to switch off, of those that a summary names.", "no-rule", given_.no_rules,
                   {"RULE"}) +
           concat("\n# Exit with 2 if a method that was not excluded is untested.\n",
                  given_.require_all_methods ? "" : "# ", "require-all-methods = true\n");
  }

  std::string contract() const {
    std::vector<std::string> roles;
    for (const std::vector<std::string>& role : given_.one_thread) roles.push_back(join(role, ","));
    const std::vector<std::string> sides = {join(named(Rule::HintProducer), ","),
                                            join(named(Rule::HintConsumer), ",")};
    return setting("Roles: in any test, only one thread calls the methods of each.", "one-thread", roles,
                   sides) +
           setting("Called only before the threads start.", "setup-only", given_.setup_only,
                   named(Rule::HintSetup)) +
           setting("May fail, and then do nothing, while another call runs.", "may-fail", given_.may_fail,
                   named(Rule::HintMayFail)) +
           setting("Their results are not compared. Crashes and races still count.", "approximate",
                   given_.approximate, named(Rule::HintApproximate));
  }

  std::string oracles() const {
    const char* model = given_.model == ConsistencyModel::Linearizable ? ""
                        : given_.model == ConsistencyModel::Quiescent  ? "quiescent"
                                                                       : "safety";
    return setting("linearizable, quiescent, or safety (only crashes, hangs and races).", "model", model,
                   "linearizable") +
           setting("An expression about `self` that holds whenever no call runs.", "invariant",
                   given_.invariant, "EXPRESSION") +
           setting("A sequential class with the same methods, which gives the right results.", "reference",
                   given_.reference, "CLASS") +
           setting("Further headers, for the expressions and the reference class.", "include",
                   given_.includes, {"HEADER"}) +
           concat("\n# No call may wait for another thread.\n", given_.obstruction_free ? "" : "# ",
                  "obstruction-free = true\n");
  }

  const ClassModel& model_;
  const ClassOptions& given_;
};

// What is in the file stays as it is.
std::string existing_text(const std::string& file, const std::string& class_name) {
  if (file == "-" || !std::filesystem::exists(file)) {
    return "# Options for Heddle. Remove the # before a setting to use it.\nformat = 1\n";
  }
  const std::string text = read_file(file);
  if (TomlFile(text, file).root()["class"][class_name]) {
    throw Error(concat(file, " already has a table for ", class_name, ". To see a fresh one, add --file -"));
  }
  return text.empty() || text.ends_with('\n') ? text : text + '\n';
}

}  // namespace

int init(const InitOptions& options, const Settings& settings) {
  const std::string start = existing_text(options.file, options.class_name);
  const ClassOptions given = settings.class_options(options.class_name);
  const Harness harness =
      build_harness(subject_of({options.header, options.sources, options.class_name, settings.rest, given}));
  for (const std::string& warning : harness.warnings) std::cerr << "heddle: " << printable(warning) << '\n';
  const std::string text = concat(start, '\n', StartingFile(harness.model, given).table(options.class_name));
  if (options.file == "-") {
    std::cout << text;
  } else {
    write_file(options.file, text);
    std::cout << "heddle: wrote a table for " << options.class_name << " to " << options.file << '\n';
  }
  return kExitClean;
}

}  // namespace heddle
