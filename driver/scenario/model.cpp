#include "scenario/model.h"

#include <algorithm>

#include "support/text.h"

namespace heddle {

bool Operation::uses_handle() const {
  return std::ranges::any_of(parameters, [](const Parameter& p) { return p.type.kind == TypeKind::Handle; });
}

bool Operation::observes() const {
  if (kind != OperationKind::Method && kind != OperationKind::Static) return false;
  return !show.empty() || std::ranges::any_of(parameters, [](const Parameter& p) { return !p.show.empty(); });
}

std::vector<uint32_t> ClassModel::of_kind(OperationKind kind) const {
  std::vector<uint32_t> found;
  for (uint32_t i = 0; i < operations.size(); ++i) {
    if (operations[i].kind == kind) found.push_back(i);
  }
  return found;
}

std::vector<uint32_t> ClassModel::methods() const {
  std::vector<uint32_t> found;
  for (uint32_t i = 0; i < operations.size(); ++i) {
    const OperationKind kind = operations[i].kind;
    if (kind == OperationKind::Method || kind == OperationKind::Static) found.push_back(i);
  }
  return found;
}

uint32_t ClassModel::destructor() const {
  const auto found = std::ranges::find(operations, OperationKind::Destructor, &Operation::kind);
  return static_cast<uint32_t>(found - operations.begin());
}

bool method_matches(std::string_view pattern, std::string_view name, std::string_view signature) {
  return glob_matches(pattern, name) || (!signature.empty() && pattern == signature);
}

}  // namespace heddle
