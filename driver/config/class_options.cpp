#include "config/class_options.h"

#include <algorithm>

#include "config/rules.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr uint32_t kMaxTestThreads = 64;
constexpr uint32_t kMaxTestCalls = 1000;

Option role_option(std::vector<std::vector<std::string>>& roles) {
  return {"one-thread",
          "METHOD,...",
          "A role: in any test, only one thread calls these",
          Option::Arity::Many,
          [&roles](const std::string& text) { roles.push_back(split(text, ',')); },
          [&roles] {
            std::vector<std::string> values;
            values.reserve(roles.size());
            for (const auto& role : roles) values.push_back(join(role, ","));
            return values;
          }};
}

ArgumentExpression parse_argument(std::string_view text) {
  const size_t sign = text.find('=');
  if (sign == 0 || sign == std::string::npos)
    throw Error(concat("expected TARGET=EXPRESSION, not '", text, "'"));
  return {std::string(trim(text.substr(0, sign))), std::string(trim(text.substr(sign + 1)))};
}

Option argument_option(std::vector<ArgumentExpression>& arguments) {
  return {"argument",
          "TARGET=C++",
          "A value for method.parameter, for a parameter name or for a type",
          Option::Arity::Many,
          [&arguments](const std::string& text) { arguments.push_back(parse_argument(text)); },
          [&arguments] {
            std::vector<std::string> values;
            values.reserve(arguments.size());
            for (const auto& [target, expression] : arguments)
              values.push_back(concat(target, '=', expression));
            return values;
          }};
}

Option scenario_option(std::vector<GivenScenario>& scenarios) {
  return {"scenario",
          "TEST",
          "Search just this test: 'put(1) | get() | put(2); get()'",
          Option::Arity::Many,
          [&scenarios](const std::string& text) { scenarios.push_back({text}); },
          [&scenarios] {
            std::vector<std::string> texts;
            std::ranges::transform(scenarios, std::back_inserter(texts), &GivenScenario::text);
            return texts;
          }};
}

Option scenario_file_option(std::vector<GivenScenario>& scenarios) {
  return {.name = "scenario-file",
          .value_name = "FILE",
          .help = "Search just the test in this file",
          .arity = Option::Arity::Many,
          .set = [&scenarios](
                     const std::string& path) { scenarios.push_back({read_file(path), display_path(path)}); },
          .is_path = true};
}

Option no_rule_option(std::vector<std::string>& patterns) {
  Option option =
      list_option("no-rule", "RULE", "Switch off a rule that the summary names (or a glob with *)", patterns);
  option.set = [&patterns](const std::string& pattern) {
    const std::vector<std::string> names = rule_names();
    if (std::ranges::none_of(names, [&](const std::string& name) { return glob_matches(pattern, name); }))
      throw Error(concat("there is no rule '", pattern, "'; did you mean '", nearest(pattern, names), "'?"));
    patterns.push_back(pattern);
  };
  return offering(rule_names(), std::move(option));
}

}  // namespace

OptionTable class_option_table(ClassOptions& options) {
  Option build_dir = path_option("build-dir", "DIR", "Where compile_commands.json is", options.build_dir);
  build_dir.letter = 'p';
  build_dir.get = nullptr;
  Option learn_from =
      list_option("learn-from", "PROGRAM", "Take constructions, arguments and states from a run of it",
                  options.learn_from);
  learn_from.is_path = true;
  learn_from.get = nullptr;
  return {
      list_option("method", "METHOD", "Call only these methods (a name, or a glob with *)", options.methods),
      list_option("exclude", "METHOD", "Never call these", options.exclude),
      list_option("construct", "ARGS", "Constructor arguments, as C++", options.construct),
      learn_from,
      role_option(options.one_thread),
      list_option("setup-only", "METHOD", "Called only before the threads start", options.setup_only),
      list_option("may-fail", "METHOD", "May fail, and then do nothing, while another call runs",
                  options.may_fail),
      list_option("approximate", "METHOD", "Its result is not compared", options.approximate),
      list_option("ends", "METHOD", "Is the last use of the handle that it is given", options.ends),
      list_option("shares", "METHOD", "Leaves its handle for any thread to use again", options.shares),
      list_option("destroy-after", "METHOD", "Once it has returned, its caller may destroy the object",
                  options.destroy_after),
      scenario_option(options.scenarios),
      scenario_file_option(options.scenarios),
      number_option("threads", "Most threads in a test", options.threads, 1, kMaxTestThreads),
      number_option("calls", "Most calls in each thread", options.calls, 1, kMaxTestCalls),
      build_dir,
      argument_option(options.arguments),
      list_option("include", "HEADER", "A further header, for expressions and the reference class",
                  options.includes),
      text_option("invariant", "C++", "An expression over `self` that holds once the threads have ended",
                  options.invariant),
      text_option("reference", "CLASS", "A sequential class that gives the right results", options.reference),
      word_option("model", "M", "linearizable (default), quiescent, or safety: crashes, hangs and races",
                  {"linearizable", "quiescent", "safety"}, options.model),
      switch_option("obstruction-free", "No call may wait for another thread", options.obstruction_free),
      no_rule_option(options.no_rules),
      switch_option("require-all-methods", "Exit with 2 if a method that was not excluded is untested",
                    options.require_all_methods),
  };
}

}  // namespace heddle
