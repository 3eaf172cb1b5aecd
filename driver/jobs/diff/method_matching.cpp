#include "jobs/diff/method_matching.h"

#include <algorithm>
#include <functional>

namespace heddle {
namespace {

using Alike = std::function<bool(uint32_t older, uint32_t newer)>;

bool has_same_role(const Operation& one, const Operation& other) {
  return one.kind == other.kind && (one.handle() == kNoResource) == (other.handle() == kNoResource);
}

// Whether some call of the one is a call of the other too.
bool takes_same_values(const Operation& one, const Operation& other) {
  const size_t common = std::min(one.parameters.size(), other.parameters.size());
  for (size_t index = 0; index < common; ++index) {
    if (one.parameters[index].type.kind != other.parameters[index].type.kind) return false;
  }
  return has_same_role(one, other) && std::max(one.required, other.required) <= common;
}

bool takes_same_types(const Operation& one, const Operation& other) {
  const auto spelling = [](const Parameter& parameter) { return parameter.type.spelling; };
  return has_same_role(one, other) &&
         std::ranges::equal(one.parameters, other.parameters, {}, spelling, spelling);
}

// Overloads that are alike pair off in the order of their declarations.
void match_remaining(Both<Counterparts>& matched, const Alike& alike) {
  for (uint32_t newer = 0; newer < matched[Version::New].size(); ++newer) {
    for (uint32_t older = 0; older < matched[Version::Old].size() && !matched[Version::New][newer]; ++older) {
      if (matched[Version::Old][older] || !alike(older, newer)) continue;
      matched[Version::Old][older] = newer;
      matched[Version::New][newer] = older;
    }
  }
}

}  // namespace

Both<Counterparts> match_methods(const Both<const ClassModel*>& models,
                                 const Both<std::vector<uint64_t>>& hashes) {
  const std::vector<Operation>& before = models[Version::Old]->operations;
  const std::vector<Operation>& after = models[Version::New]->operations;
  Both<Counterparts> matched = {{Counterparts(before.size()), Counterparts(after.size())}};
  match_remaining(matched, [&](uint32_t older, uint32_t newer) {
    return before[older].signature == after[newer].signature && has_same_role(before[older], after[newer]);
  });
  for (const auto takes_same : {takes_same_types, takes_same_values}) {
    match_remaining(matched, [&](uint32_t older, uint32_t newer) {
      const bool named_alike = before[older].name == after[newer].name || after[newer].destroys_object();
      return named_alike && takes_same(before[older], after[newer]);
    });
  }
  match_remaining(matched, [&](uint32_t older, uint32_t newer) {
    return after[newer].kind <= OperationKind::Destructor &&
           hashes[Version::Old][older] == hashes[Version::New][newer] &&
           takes_same_types(before[older], after[newer]);
  });
  return matched;
}

}  // namespace heddle
