#include "classes/fired_rules.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>
#include <set>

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

// None if any call may be made at any time.
std::vector<std::string> describe_protocol(const ClassModel& model) {
  std::map<std::string, std::set<std::string>> names;  // By what is said of them.
  for (const Operation& operation : model.operations) {
    const Protocol& protocol = operation.protocol;
    const auto say = [&](bool holds, const std::string& text) {
      if (holds) names[text].insert(operation.name);
    };
    say(protocol.returns_same_object, "returns the same object each time");
    say(operation.may_return_same_object && !protocol.returns_same_object, "returns a new object each time");
    say(protocol.phase == Phase::SetUp, "comes first");
    say(protocol.phase == Phase::TearDown, "comes last");
    say(protocol.fails_alone, "fails or hangs even on a new object, so no test calls it");
    say(protocol.may_free_object, "may free the object");
    if (protocol.prepares != kNoResource)
      say(true, concat("must be given each ", model.resources[protocol.prepares].name,
                       " first, and one thread uses each"));
    if (operation.kind != OperationKind::Method || operation.handle() == kNoResource) continue;
    const std::string& handle = model.resources[operation.handle()].name;
    say(protocol.gives_back, concat("must be given each ", handle, " before the end"));
    say(protocol.use == HandleUse::Ends && !protocol.gives_back, concat("ends its ", handle));
    say(protocol.use == HandleUse::Shares, concat("may share its ", handle, " with any thread"));
  }
  std::vector<std::string> sentences;
  sentences.reserve(names.size());
  for (const auto& [text, methods] : names)
    sentences.push_back(concat(join({methods.begin(), methods.end()}, ", "), ": ", text));
  return sentences;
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
  llvm::append_range(scope.notes, subject.examples().notes);
  note_results(model, ResultKind::Opaque, "Results that cannot be shown as text were not compared", prefix,
               scope);
  note_results(model, ResultKind::View,
               "References and views were compared only before and after the threads", prefix, scope);
}

}  // namespace heddle
