#include "classes/fired_rules.h"

#include <algorithm>
#include <set>

#include "classes/protocol.h"
#include "support/text.h"

namespace heddle {
namespace {

bool was_left_out_by_user(const ClassModel& model, const std::string& name) {
  return std::ranges::count(model.operations, name, &Operation::name) == 0 &&
         std::ranges::any_of(model.skipped, [&](const UncalledMethod& method) {
           return method.by_request && method.name == name;
         });
}

void note_results(const ClassModel& model, ResultKind kind, std::string_view what, const std::string& prefix,
                  Scope& scope) {
  std::set<std::string> names;
  for (const uint32_t method : model.methods()) {
    const Operation& operation = model.operations[method];
    if (operation.result == kind && operation.makes == kNoResource) names.insert(prefix + operation.name);
  }
  if (!names.empty())
    scope.notes.push_back(concat(what, ": ", join({names.begin(), names.end()}, ", "), '.'));
}

}  // namespace

void add_fired_rules(const ClassUnderTest& subject, const std::string& prefix, Scope& scope) {
  const ClassModel& model = subject.model();
  std::set<FiredRule> fired = subject.contract().noted();
  fired.insert(model.rules.begin(), model.rules.end());
  for (const auto& [rule, method] : fired) {
    if (was_left_out_by_user(model, method)) continue;
    const RuleRow& row = head_of(rule);
    add_rule(
        scope,
        {std::string(row.name), std::string(row.effect), row.kind == RuleKind::Weakens, {prefix + method}});
  }
  for (const std::string& note : subject.harness().notes) {
    if (std::ranges::count(scope.notes, note) == 0) scope.notes.push_back(note);
  }
  if (const std::vector<std::string> learnt = describe_protocol(model); !learnt.empty())
    scope.notes.push_back(concat("Learnt of ", model.name, ". ", join(learnt, ". "), "."));
  note_results(model, ResultKind::Opaque, "Results that cannot be shown as text were not compared", prefix,
               scope);
  note_results(model, ResultKind::View,
               "References and views were compared only before and after the threads", prefix, scope);
}

}  // namespace heddle
