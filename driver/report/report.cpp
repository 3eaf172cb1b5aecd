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

std::vector<const Finding*> by_severity(const Report& report) {
  // A race ranks as the worst of the findings under it.
  std::map<std::string, std::pair<FindingKind, const Finding*>> ranks;
  for (const Finding& finding : report.findings) ranks[finding.id] = {finding.kind, &finding};
  const auto follows_race = [&](const Finding& finding) { return ranks.contains(finding.related_race); };
  std::vector<const Finding*> order;
  for (const Finding& finding : report.findings) {
    order.push_back(&finding);
    if (follows_race(finding))
      ranks[finding.related_race].first = std::min(ranks[finding.related_race].first, finding.kind);
  }
  std::ranges::sort(order, {}, [&](const Finding* finding) {
    const bool follows = follows_race(*finding);
    const auto& rank = ranks.at(follows ? finding->related_race : finding->id);
    return std::tuple(rank.second->details.contains(kRanksLower), rank, follows, finding->kind, finding);
  });
  return order;
}

}  // namespace heddle
