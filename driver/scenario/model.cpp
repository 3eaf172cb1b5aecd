#include "scenario/model.h"

#include <algorithm>

#include "support/text.h"

namespace heddle {

bool Type::contains(const std::function<bool(const Type&)>& test) const {
  return test(*this) || std::ranges::any_of(forms, [&](const Form& form) {
           return std::ranges::any_of(form.parts, [&](const Type& part) { return part.contains(test); });
         });
}

bool Type::has_form(Form::Role role) const {
  return contains([role](const Type& type) { return std::ranges::count(type.forms, role, &Form::role) > 0; });
}

std::string Type::form_name(size_t form) const {
  const auto end = forms.begin() + static_cast<ptrdiff_t>(form);
  const auto earlier = std::ranges::count(forms.begin(), end, end->display, &Form::display);
  return earlier == 0 ? end->display : concat(end->display, " #", earlier + 1);
}

std::optional<size_t> Type::find_form(const std::string& name) const {
  for (size_t form = 0; form < forms.size(); ++form) {
    if (form_name(form) == name) return form;
  }
  return std::nullopt;
}

ResourceId Operation::handle() const {
  if (receiver != kObject && receiver != kNoResource) return receiver;
  for (const Parameter& parameter : parameters) {
    if (parameter.type.kind == TypeKind::Resource && parameter.type.resource != kObject)
      return parameter.type.resource;
  }
  return kNoResource;
}

bool Operation::observes() const {
  if (kind != OperationKind::Method && kind != OperationKind::Member) return false;
  return !show.empty() || std::ranges::any_of(parameters, [](const Parameter& p) { return !p.show.empty(); });
}

std::optional<uint32_t> ClassModel::find(const std::string& signature) const {
  auto found = std::ranges::find(operations, signature, &Operation::signature);
  if (found == operations.end()) {
    const std::string twin =
        signature.ends_with(" const") ? signature.substr(0, signature.rfind(' ')) : signature + " const";
    found = std::ranges::find(operations, twin, &Operation::signature);
  }
  if (found == operations.end()) return std::nullopt;
  return found - operations.begin();
}

std::vector<uint32_t> ClassModel::of_kind(OperationKind kind) const {
  std::vector<uint32_t> found;
  for (uint32_t i = 0; i < operations.size(); ++i) {
    if (operations[i].kind == kind) found.push_back(i);
  }
  return found;
}

std::vector<uint32_t> ClassModel::constructors() const {
  std::vector<uint32_t> found = of_kind(OperationKind::Constructor);
  std::erase_if(found, [&](uint32_t i) { return is_singleton || operations[i].makes != kObject; });
  return found;
}

std::vector<uint32_t> ClassModel::methods() const {
  std::vector<uint32_t> found;
  for (uint32_t i = 0; i < operations.size(); ++i) {
    const Operation& operation = operations[i];
    const bool ends_handle = operation.kind == OperationKind::Destructor && operation.receiver != kObject;
    if (operation.kind == OperationKind::Method || (ends_handle && !operation.is_implied_only))
      found.push_back(i);
  }
  return found;
}

void ClassModel::set_singleton(bool singleton) {
  is_singleton = singleton;
  for (Operation& operation : operations) {
    if (operation.may_use_accessor) operation.receiver = singleton ? kNoResource : kObject;
    if (operation.signature == accessor.signature) operation.protocol.returns_same_object = singleton;
  }
}

bool method_matches(std::string_view pattern, std::string_view name, std::string_view signature) {
  return glob_matches(pattern, name) || (!signature.empty() && pattern == signature);
}

}  // namespace heddle
