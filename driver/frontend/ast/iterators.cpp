// An iterator is used only within one call, so that no test keeps one that another call has invalidated.

#include <algorithm>

#include "frontend/ast/context.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr const char* kLoopName = "elements";

const Callee* end_of_range(const std::vector<Callee>& callees, std::string_view name) {
  const auto found = std::ranges::find_if(callees, [&](const Callee& callee) {
    const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(callee.function);
    return callee.name == name && method != nullptr && !method->isStatic() && method->param_empty();
  });
  return found == callees.end() ? nullptr : &*found;
}

// Null if there is none.
QualType element_of(const Types& types, QualType iterator) {
  if (iterator->isPointerType()) return iterator->getPointeeType();
  const clang::CXXRecordDecl* record = types.record(iterator);
  return record == nullptr ? QualType() : types.member_type(record, "value_type");
}

// It holds a lock, a hazard pointer or a reference to what it points to.
bool protects_element(const Types& types, QualType iterator) {
  const clang::CXXRecordDecl* record = types.record(iterator);
  return record != nullptr && record->hasNonTrivialDestructor();
}

}  // namespace

void add_loop(Context& context, const std::vector<Callee>& callees) {
  const Types& types = context.types;
  const Subject& subject = context.subject;
  const Callee* begin = end_of_range(callees, "begin");
  if (begin == nullptr || end_of_range(callees, "end") == nullptr || context.model().owns_threads ||
      !subject.reference_class.empty() || std::ranges::count(callees, kLoopName, &Callee::name) > 0 ||
      matches_any(subject.excludes, kLoopName, "") || matches_any(subject.excludes, "begin", "") ||
      (!subject.methods.empty() && !matches_any(subject.methods, kLoopName, "")))
    return;
  const QualType iterator = bare(begin->function->getReturnType());
  const QualType element = element_of(types, iterator);
  if (element.isNull() || !types.is_copyable(bare(element))) return;
  bool borrows = false;
  const std::string shown = show_statement(context, bare(element), "element", borrows);

  Operation operation;
  operation.name = kLoopName;
  operation.qualified_name = concat(context.model().qualified_name, "::begin");
  operation.signature = concat(kLoopName, "()");
  operation.source = source_of(*begin->function);
  operation.is_const = true;
  operation.receiver = kObject;
  operation.may_use_accessor = !context.model().accessor.signature.empty();
  operation.display = concat(kLoopName, "($o)");
  add_include(context, "<vector>");
  const Pattern loop =
      "template <class Element, class Range>\nstd::vector<Element> $0(Range& range) {\n"
      "  std::vector<Element> elements;\n"
      "  for (auto&& element : range) {\n    elements.push_back(element);\n"
      "    if (elements.size() == 1000) break;\n  }\n  return elements;\n}";
  operation.code = concat(add_helper(context, kLoopName, "", loop), '<', types.spell(bare(element)), ">($o)");
  operation.show =
      concat("heddle_harness::Text all; for (const auto& element : result) { heddle_harness::Text out; ",
             shown.empty() || borrows ? "out.add(\"_\");" : shown,
             " all.collect(out); } out.add(\"{\"); out.add_collected(all); out.add(\"}\");");
  operation.result = ResultKind::Value;
  if (context.rules.has(Rule::Iteration) && std::ranges::count(subject.methods, kLoopName) == 0) {
    context.note(Rule::Iteration, kLoopName);
    operation.sequential_only = !protects_element(types, iterator);
    // It sees each element at another time.
    operation.result = ResultKind::View;
  }
  std::erase_if(context.model().skipped, [](const UncalledMethod& method) {
    return !method.by_request && (method.name == "begin" || method.name == "end");
  });
  context.model().operations.push_back(std::move(operation));
}

}  // namespace heddle
