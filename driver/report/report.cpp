#include "report/report.h"

#include <algorithm>
#include <tuple>

namespace heddle {

void add_rule(Scope& scope, const RuleNote& rule) {
  auto known = std::ranges::find(scope.rules, rule.name, &RuleNote::name);
  if (known == scope.rules.end())
    known = scope.rules.insert(known, {rule.name, rule.effect, rule.weakens, {}});
  for (const std::string& method : rule.methods) {
    if (std::ranges::count(known->methods, method) == 0) known->methods.push_back(method);
  }
}

MemoryModel covered_memory_model(const Report& report) {
  const bool is_whole = report.scope.memory_model == MemoryModel::Cxx && report.stats.forgot_stores == 0;
  return is_whole ? MemoryModel::Cxx : MemoryModel::Sequential;
}

void add_coverage(LineCoverage& total, const LineCoverage& coverage) {
  for (const auto& [file, lines] : coverage) {
    std::map<uint32_t, LineState>& known = total[file];
    for (const auto& [line, state] : lines) known[line] = std::max(known[line], state);
  }
}

void merge_notes(ClassNote& known, ClassNote other) {
  if (std::tie(other.state, known.tested_methods) < std::tie(known.state, other.tested_methods))
    std::swap(known, other);
  known.executions += other.executions;
  for (const std::string& id : other.findings) {
    if (std::ranges::count(known.findings, id) == 0) known.findings.push_back(id);
  }
}

}  // namespace heddle
