// Operations that only look at an object, or at what a test has done to its stand-ins.

#include <algorithm>

#include "frontend/ast/context.h"
#include "scenario/spelling.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr size_t kMaxMembers = 16;

Operation observation(OperationKind kind, const std::string& name, Pattern code, Pattern display) {
  Operation operation;
  operation.kind = kind;
  operation.name = operation.qualified_name = name;
  operation.signature = concat('<', name, '>');
  operation.is_const = true;
  operation.receiver = kObject;
  operation.code = std::move(code);
  operation.display = std::move(display);
  return operation;
}

Operation question(OperationKind kind, const std::string& name, Pattern code, Pattern display) {
  Operation operation = observation(kind, name, std::move(code), std::move(display));
  operation.result = ResultKind::Bool;
  operation.show = R"(out.add(result ? "true" : "false");)";
  return operation;
}

void add_invariant(Context& context, bool has_objects) {
  Operation operation =
      question(OperationKind::Invariant, "invariant",
               concat("[](", context.model().spelling, "& self) { return static_cast<bool>(",
                      verbatim(context.subject.invariant), "); }($o)"),
               "invariant($o)");
  operation.may_use_accessor = !context.model().accessor.signature.empty();
  if (!has_objects) {
    // `self` then serves only to name static members.
    operation.code = fill_holes(operation.code, {}, {"*static_cast<$c*>(heddle_harness::item(0))"});
    operation.display = "invariant()";
    operation.receiver = kNoResource;
  }
  context.reading.written_by_user.insert(operation.code);
  context.model().operations.push_back(std::move(operation));
}

void add_identity(Context& context) {
  Operation operation =
      question(OperationKind::Identity, "identity", "$p == std::addressof($0)", "&$o == &$0");
  operation.parameters.emplace_back().type = object_type(context);
  operation.required = 1;
  context.model().operations.push_back(std::move(operation));
}

// An explicit instantiation may name a private member ([temp.spec.general]).
Pattern private_member(Context& context, const clang::FieldDecl& field) {
  const std::string& owner = context.model().spelling;
  const std::string name = field.getNameAsString();
  const Pattern code =
      concat("struct $0 {\n  typedef heddle_type<", context.types.spell(field.getType()), "> ", owner,
             "::*type;\n  friend type heddle_pointer($0);\n};\ntemplate struct heddle_access<$0, &", owner,
             "::", name, ">;");
  return concat("($o.*heddle_pointer(", add_helper(context, "member", name, code), "()))");
}

// `is_api` says that the fields are those of a C handle, and public only for want of a way to hide them.
std::optional<Operation> member_of(Context& context, const clang::FieldDecl& field, bool is_api) {
  const std::string name = field.getNameAsString();
  const bool is_accessible = field.getAccess() == clang::AS_public;
  const bool is_public = is_accessible && !is_api;
  const bool is_atomic = is_std(field.getType(), "atomic");
  const QualType type = is_atomic ? type_arguments(field.getType()).front() : field.getType();
  if (name.empty() || field.isBitField() || type.isConstQualified() ||
      !context.types.is_self_contained(type) || matches_any(context.subject.excludes, name, ""))
    return std::nullopt;
  // The class's own threads are still running when a test observes it.
  if (context.model().owns_threads && !(is_public && is_atomic)) return std::nullopt;
  if (!is_public && !context.subject.reads_private_members) return std::nullopt;
  bool borrows = false;
  const std::string show = show_statement(context, type, "result", borrows);
  if (show.empty() || borrows) return std::nullopt;
  Operation operation = observation(
      is_public ? OperationKind::Member : OperationKind::PrivateMember, name,
      concat(is_accessible ? "$o." + name : private_member(context, field), is_atomic ? ".load()" : ""),
      "$o." + name);
  operation.qualified_name = concat(context.model().qualified_name, "::", name);
  operation.may_use_accessor = !context.model().accessor.signature.empty();
  operation.result = ResultKind::Value;
  operation.show = show;
  return operation;
}

void add_members(Context& context, const clang::CXXRecordDecl& record) {
  const bool is_api =
      std::ranges::none_of(record.methods(), [](const auto* method) { return !method->isImplicit(); }) &&
      record.getNumBases() == 0;
  size_t added = 0;
  for (const clang::FieldDecl* field : record.fields()) {
    std::optional<Operation> operation =
        added < kMaxMembers ? member_of(context, *field, is_api) : std::nullopt;
    if (!operation) continue;
    context.model().operations.push_back(std::move(*operation));
    ++added;
  }
}

}  // namespace

void add_observations(Context& context) {
  ClassModel& model = context.model();
  const bool has_objects = !model.constructors().empty();
  if (!context.subject.invariant.empty()) add_invariant(context, has_objects);
  if (has_objects && context.record != nullptr && !context.record->isUnion() && !is_std(context.self) &&
      context.subject.reference_class.empty() && context.rules.has(Rule::State))
    add_members(context, *context.record);
  if (std::ranges::any_of(model.operations, &Operation::may_return_same_object)) add_identity(context);
  model.operations.push_back(observation(OperationKind::Callbacks, "callbacks", "", "the callbacks"));
  model.operations.back().receiver = kNoResource;
}

}  // namespace heddle
