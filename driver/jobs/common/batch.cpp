#include "jobs/common/batch.h"

#include <algorithm>

#include "frontend/words.h"
#include "support/text.h"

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

bool overlaps_batch(const ClassModel& model, const Scenario& scenario) {
  return scenario.threads.size() > 1 &&
         std::ranges::any_of(scenario.threads, [&](const std::vector<Call>& thread) {
           return std::ranges::any_of(
               thread, [&](const Call& call) { return is_batch(model.operations[call.operation]); });
         });
}

}  // namespace heddle
