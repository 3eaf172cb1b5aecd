#include "report/report.h"

#include <algorithm>

namespace heddle {

void add_rule(Scope& scope, const RuleNote& rule) {
  auto known = std::ranges::find(scope.rules, rule.name, &RuleNote::name);
  if (known == scope.rules.end())
    known = scope.rules.insert(known, {rule.name, rule.effect, rule.weakens, {}});
  for (const std::string& method : rule.methods) {
    if (std::ranges::count(known->methods, method) == 0) known->methods.push_back(method);
  }
}

}  // namespace heddle
