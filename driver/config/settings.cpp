#include "config/settings.h"

#include <algorithm>

#include "support/text.h"

namespace heddle {
namespace {

std::string bare_class_name(std::string name) {
  std::erase(name, ' ');
  return name.starts_with("::") ? name.substr(2) : name;
}

void apply_layer(const std::vector<Assignment>& assignments, ClassOptions& options) {
  const OptionTable table = class_option_table(options);
  // These select, so a later layer replaces them. The other lists add up.
  for (const auto& [name, values] : assignments) {
    if (name == "scenario" || name == "scenario-file") options.scenarios.clear();
  }
  for (const auto& [name, values] : assignments) {
    if (name == "method") options.methods.clear();
    if (name == "construct") options.construct.clear();
    const Option& option = *std::ranges::find(table, name, &Option::name);
    for (const std::string& value : values) option.set(value);
  }
}

}  // namespace

bool names_class(const std::string& table_name, const std::string& class_name) {
  const std::string pattern = bare_class_name(table_name);
  const std::string name = bare_class_name(class_name);
  const std::string untemplated = name.substr(0, name.find('<'));
  return glob_matches(pattern, name) || glob_matches(pattern, untemplated) ||
         glob_matches("*::" + pattern, untemplated) ||
         (pattern.find('<') != std::string::npos && name.ends_with("::" + pattern));
}

ClassOptions Settings::class_options(const std::string& class_name) const {
  ClassOptions options;
  for (const ClassTable& table : class_tables) {
    if (names_class(table.name, class_name)) apply_layer(table.assignments, options);
  }
  apply_layer(class_flags, options);
  return options;
}

}  // namespace heddle
