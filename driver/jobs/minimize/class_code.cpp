#include "jobs/minimize/class_code.h"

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
    functions_.insert(operation.qualified_name);
    functions_.insert(operation.name);
  }
}

bool ClassCode::matches(std::string_view function, bool directly) const {
  const std::string name = qualified_name(function);
  // Only a C function has no parameters in its name.
  if (name == function) return functions_.contains(name);
  std::vector<std::string> parts = split(name, ':');
  if (!parts.empty()) parts.pop_back();
  return std::ranges::any_of(scopes_, [&](const std::vector<std::string>& scope) {
    // The model leaves inline namespaces out.
    auto wanted = scope.begin();
    for (const std::string& part : parts) wanted += wanted != scope.end() && part == *wanted ? 1 : 0;
    return !scope.empty() && wanted == scope.end() && (!directly || parts.back() == scope.back());
  });
}

const Frame* ClassCode::frame_in(const Stack& stack) const {
  const auto frame = std::ranges::find_if(stack, [&](const Frame& one) { return contains(one.function); });
  return frame == stack.end() ? nullptr : &*frame;
}

}  // namespace heddle
