#include "jobs/common/uncompared.h"

#include <algorithm>
#include <span>

#include "support/text.h"
#include "support/words.h"

namespace heddle {
namespace {

bool is_array(const Type& type) {
  return std::ranges::any_of(type.forms, [](const Form& form) {
    return glob_matches("new *[*]*", form.code) ||
           (form.display.starts_with("span(") && is_array(form.parts.front()));
  });
}

bool is_made_from_object(const Type& type) {
  return std::ranges::any_of(type.forms, [](const Form& form) {
    return glob_matches("*(*$o*)*", form.code) || std::ranges::any_of(form.parts, is_made_from_object);
  });
}

bool is_timer_setting(const Type& type) {
  return type.purpose == Purpose::Timer || std::ranges::any_of(type.forms, [](const Form& form) {
           return std::ranges::any_of(form.parts, is_timer_setting);
         });
}

}  // namespace

bool is_batch(const Operation& operation) {
  if (std::ranges::any_of(operation.parameters, is_made_from_object, &Parameter::type)) return true;
  // The bytes of a key are one thing, however many they are, and so are those of which no count is returned.
  const auto is_range = [&](const Parameter& parameter) {
    const bool is_pair_of_iterators = parameter.pass.find(',') != std::string::npos;
    if (parameter.type.spelling == "char *" && operation.result != ResultKind::Number &&
        !is_pair_of_iterators)
      return false;
    return is_array(parameter.type) && !has_word(parameter.name, "key k name id tag topic path");
  };
  return operation.result != ResultKind::Void && operation.result != ResultKind::Bool &&
         !operation.is_const && std::ranges::any_of(operation.parameters, is_range);
}

bool sets_timer(const Operation& operation) {
  return std::ranges::any_of(operation.parameters, is_timer_setting, &Parameter::type);
}

bool has_comparable_results(const ClassModel& model, const Scenario& scenario) {
  const auto is_batch_call = [&](const Call& call) { return is_batch(model.operations[call.operation]); };
  const auto has_batch = [&](const std::vector<Call>& thread) {
    return std::ranges::any_of(thread, is_batch_call);
  };
  if (scenario.threads.size() > 1 && std::ranges::any_of(scenario.threads, has_batch)) return false;
  return !model.owns_threads || std::ranges::none_of(all_calls(model, scenario), [&](const Call& call) {
    // Those that have defaults may be left out.
    const auto passed = std::span(model.operations[call.operation].parameters).first(call.arguments.size());
    return std::ranges::any_of(passed, is_timer_setting, &Parameter::type);
  });
}

}  // namespace heddle
