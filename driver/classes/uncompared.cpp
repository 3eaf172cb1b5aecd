#include "classes/uncompared.h"

#include <algorithm>
#include <span>

#include "support/text.h"

namespace heddle {
namespace {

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

// Those that have defaults may be left out.
std::span<const Parameter> passed_by(const ClassModel& model, const Call& call) {
  return std::span(model.operations[call.operation].parameters).first(call.arguments.size());
}

}  // namespace

bool passes_token(const ClassModel& model, const Call& call) {
  return std::ranges::any_of(passed_by(model, call), is_made_from_object, &Parameter::type);
}

bool sets_timer(const ClassModel& model, const Call& call) {
  return std::ranges::any_of(passed_by(model, call), is_timer_setting, &Parameter::type);
}

}  // namespace heddle
