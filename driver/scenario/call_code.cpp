#include "scenario/call_code.h"

#include "support/text.h"

namespace heddle {

CallCode call_code(const Operation& operation, const CallSite& site) {
  std::vector<std::string> arguments;
  std::vector<std::string> outputs;
  for (const CallArgument& argument : site.arguments) {
    const Parameter& parameter = operation.parameters[arguments.size()];
    arguments.push_back(argument.is_variable ? fill_holes(parameter.pass, {argument.code}) : argument.code);
    if (site.shows && !parameter.show.empty()) outputs.push_back(fill_holes(parameter.show, {argument.code}));
  }
  if (!site.keep.empty()) outputs.push_back(site.keep);

  CallCode code = {fill_holes(operation.code, arguments, site.receiver), {}};
  const auto add = [&code](const std::string& condition, const std::string& statements) {
    code.then.push_back(condition.empty() || condition == "true"
                            ? statements
                            : concat("if (", condition, ") { ", statements, " }"));
  };
  const bool is_view = operation.result == ResultKind::View;
  if (site.shows && !operation.show.empty() && (!is_view || !site.is_alone.empty()))
    add(is_view ? site.is_alone : "", operation.show);
  if (!outputs.empty()) add(operation.success, join(outputs, " "));
  return code;
}

Receiver accessor_receiver(const ClassModel& model) {
  return {model.accessor.code, concat("std::addressof(", model.accessor.code, ")"), "0", model.spelling};
}

}  // namespace heddle
