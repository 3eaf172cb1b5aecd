// What the user says about a class. A METHOD is a name or a glob: see glob_matches.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "config/option.h"

namespace heddle {

enum class ConsistencyModel : uint8_t {
  Linearizable,
  Quiescent,
  Safety,  // Crashes, hangs and races only.
};

// --argument 'TARGET=EXPRESSION', or TARGET = ["EXPRESSION", ...] in a class's `argument` table.
struct ArgumentExpression {
  std::string target;  // "method.parameter", a parameter's name, or a type.
  std::string expression;
};

struct GivenScenario {
  std::string text;
  std::string origin = "--scenario";  // Or the file that it is from.
};

struct ClassOptions {
  std::vector<std::string> methods;
  std::vector<std::string> exclude;
  std::vector<std::string> construct;
  std::vector<std::vector<std::string>> one_thread;  // The methods of each role.
  std::vector<std::string> setup_only;
  std::vector<std::string> may_fail;
  std::vector<std::string> approximate;
  std::vector<std::string> ends;           // Each is the last use of its handle.
  std::vector<std::string> shares;         // Their handles may be used again, by any thread.
  std::vector<std::string> destroy_after;  // Once one has returned, its caller may destroy the object.
  std::vector<std::string> learn_from;     // Programs that use the class.
  std::vector<GivenScenario> scenarios;
  uint32_t threads = 0;  // 0: the job decides.
  uint32_t calls = 0;    // Likewise.
  std::string build_dir;

  std::vector<ArgumentExpression> arguments;
  std::vector<std::string> includes;  // Further headers, for the expressions and the reference class.
  std::string invariant;              // A C++ expression over `self`, true whenever no call is running.
  std::string reference;              // A sequential class with the same methods.
  ConsistencyModel model = ConsistencyModel::Linearizable;
  bool obstruction_free = false;
  std::vector<std::string> no_rules;  // Names of config/rules.h, or globs.
  bool require_all_methods = false;
  bool reads_private_members = false;  // No option: heddle diff sets it.
  // No option: the class must stay the same while its users change, for a replay and for heddle diff.
  bool instantiates_as_project = true;
  bool is_scanned = false;        // No option: heddle scan sets it,
  bool guesses_contract = false;  // and this too where nobody has promised thread safety.
};

OptionTable class_option_table(ClassOptions& options);

}  // namespace heddle
