#include "classes/lift/class_code.h"

#include <algorithm>

#include "explore/names.h"
#include "support/text.h"

namespace heddle {

ClassCode::ClassCode(const ClassModel& model) {
  scopes_.push_back(split(model.qualified_name, ':'));
  for (const std::string& base : model.bases) {
    if (!base.starts_with("std::")) scopes_.push_back(split(base, ':'));
  }
  for (const Operation& operation : model.operations) {
    if (operation.kind > OperationKind::Destructor) continue;
    functions_.insert(operation.qualified_name);
    functions_.insert(operation.name);
    if (operation.receiver == kObject || operation.receiver == kNoResource) continue;
    const std::string& handle = operation.kind == OperationKind::Destructor
                                    ? model.resources[operation.receiver].spelling
                                    : operation.qualified_name;
    if (handle.starts_with("std::")) continue;
    std::vector<std::string>& scope =
        handle_scopes_.emplace_back(split(handle.substr(0, handle.find('<')), ':'));
    if (operation.kind != OperationKind::Destructor) scope.pop_back();
  }
}

bool ClassCode::matches(std::string_view function, bool directly) const {
  const std::string name = qualified_name(function);
  // Only a C function has no parameters in its name.
  if (name == function) return functions_.contains(name);
  std::vector<std::string> parts = split(name, ':');
  if (!parts.empty()) parts.pop_back();
  const auto lies_in = [&](const std::vector<std::string>& scope) {
    // The model leaves inline namespaces out.
    auto wanted = scope.begin();
    for (const std::string& part : parts) wanted += wanted != scope.end() && part == *wanted ? 1 : 0;
    return !scope.empty() && wanted == scope.end() && (!directly || parts.back() == scope.back());
  };
  return std::ranges::any_of(scopes_, lies_in) || (!directly && std::ranges::any_of(handle_scopes_, lies_in));
}

const Frame* ClassCode::frame_in(const Stack& stack) const {
  const auto frame = std::ranges::find_if(stack, [&](const Frame& one) { return contains(one.function); });
  return frame == stack.end() ? nullptr : &*frame;
}

}  // namespace heddle
