#include "jobs/common/batch.h"

#include <algorithm>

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
  return operation.result != ResultKind::Void && operation.result != ResultKind::Bool &&
         !operation.is_const && std::ranges::any_of(operation.parameters, is_array, &Parameter::type);
}

bool overlaps_batch(const ClassModel& model, const Scenario& scenario) {
  return scenario.threads.size() > 1 &&
         std::ranges::any_of(scenario.threads, [&](const std::vector<Call>& thread) {
           return std::ranges::any_of(
               thread, [&](const Call& call) { return is_batch(model.operations[call.operation]); });
         });
}

}  // namespace heddle
