// What a call returns, as text that can be compared between executions.

#include <algorithm>

#include "clang/AST/ExprCXX.h"
#include "frontend/ast/context.h"
#include "scenario/spelling.h"
#include "support/text.h"

namespace heddle {
namespace {

// A getter that only returns a field cannot fail, whatever state the object is in.
const clang::FieldDecl* returned_field(const clang::CXXMethodDecl& method) {
  const clang::FunctionDecl* pattern = method.getTemplateInstantiationPattern();
  const auto* body =
      llvm::dyn_cast_or_null<clang::CompoundStmt>((pattern != nullptr ? pattern : &method)->getBody());
  const auto* statement =
      body != nullptr && body->size() == 1 ? llvm::dyn_cast<clang::ReturnStmt>(body->body_front()) : nullptr;
  if (statement == nullptr || statement->getRetValue() == nullptr) return nullptr;
  const auto* member =
      llvm::dyn_cast<clang::MemberExpr>(statement->getRetValue()->IgnoreUnlessSpelledInSource());
  return member == nullptr ? nullptr : llvm::dyn_cast<clang::FieldDecl>(member->getMemberDecl());
}

class ResultPrinter {
 public:
  ResultPrinter(Context& context, bool& borrows)
      : context_(context), types_(context.types), borrows_(borrows) {}

  std::string statement(QualType type, const std::string& value) {
    constexpr int kMaxDepth = 5;
    borrows_ = borrows_ || type->isReferenceType();
    type = bare(type);
    if (type->isBooleanType()) return concat("out.add(", value, " ? \"true\" : \"false\");");
    if (is_character(type)) return concat("{ const char c = ", value, "; out.quoted(&c, 1); }");
    if (type->isRealFloatingType()) return concat("out.real(", value, ");");
    if (type->isPointerType())
      return type->isFunctionPointerType() ? "" : concat("out.pointer(", value, ");");
    if (type->isIntegerType() && !type->isEnumeralType()) {
      return concat(type->isUnsignedIntegerType() ? "out.natural(" : "out.number(", value, ");");
    }
    if (is_string(type)) {
      borrows_ = borrows_ || is_view(type);
      return concat("out.quoted(", value, ".data(), ", value, ".size());");
    }
    if (depth_ == kMaxDepth) return "";
    ++depth_;
    const std::string body = type->isEnumeralType() ? enum_body(type) : class_body(type);
    --depth_;
    if (body.empty()) return "";
    // A template, so that a type that cannot be named can be shown.
    const Pattern code = concat("template <class T>\nvoid $0(heddle_harness::Text& out, const T& value) {\n",
                                verbatim(body), "}");
    return concat(add_helper(context_, "show", body, code), "(out, ", value, ");");
  }

 private:
  static std::string enum_body(QualType type) {
    std::string body = "  switch (static_cast<long long>(value)) {\n";
    std::set<int64_t> seen;
    for (const clang::EnumConstantDecl* enumerator :
         type->castAs<clang::EnumType>()->getDecl()->enumerators()) {
      const int64_t number = enumerator->getInitVal().extOrTrunc(64).getExtValue();
      if (!seen.insert(number).second || number == INT64_MIN) continue;
      body += concat("    case ", number, ": return out.add(", string_literal(enumerator->getName()), ");\n");
    }
    return body + "    default: return out.number(static_cast<long long>(value));\n  }\n";
  }

  std::string class_body(QualType type) {
    if (types_.record(type) == nullptr || types_.same(type, context_.self)) return "";
    const std::string name = name_of(type);
    if (types_.is_iterator(type)) return "";
    if (types_.is_duration(type)) return "  " + statement(type_arguments(type)[0], "value.count()") + "\n";
    if (types_.has_member(type, "time_since_epoch") && type_arguments(type).size() == 2)
      return "  " + statement(type_arguments(type)[1], "value.time_since_epoch()") + "\n";
    if (types_.is_optional(type)) {
      return concat("  if (!value) return out.add(\"nullopt\");\n  ",
                    or_else(type_arguments(type)[0], "(*value)", "some"), "\n");
    }
    if (const QualType pointee = types_.smart_pointee(type); !pointee.isNull())
      return pointer_body(type, pointee);
    if (is_std(type, "tuple")) return tuple_body(type);
    if (is_std(type, "variant")) return variant_body(type);
    if (is_std(type, "error_code")) return "  out.number(value.value());\n";
    if (types_.is_span(type)) {
      borrows_ = true;
      return range_body(type_arguments(type)[0], false);
    }
    if (const QualType element = types_.container_element(type);
        !element.isNull() && (is_std(type) || types_.is_copyable(type))) {
      return range_body(element,
                        types_.has_member(type, "hasher") || !types_.is_self_contained(key_of(type)));
    }
    return is_std(type) && name != "pair" ? "" : record_body(type);
  }

  // A set of pointers is in the order of their addresses.
  QualType key_of(QualType container) const {
    const QualType key = types_.member_type(types_.record(container), "key_type");
    return key.isNull() ? types_.ast().IntTy : key;
  }

  std::string or_else(QualType type, const std::string& value, std::string_view text) {
    const std::string shown = statement(type, value);
    return shown.empty() ? concat("out.add(\"", text, "\");") : shown;
  }

  // What is shared may be changed by another call, unless it is const or a mere value.
  std::string pointer_body(QualType type, QualType pointee) {
    const bool readable =
        !pointee->isVoidType() && (name_of(type) == "unique_ptr" || pointee.isConstQualified() ||
                                   pointee->isArithmeticType() || is_string(pointee));
    return concat("  if (!value.get()) return out.add(\"null\");\n  ",
                  readable ? or_else(pointee, "(*value.get())", "non-null") : "out.add(\"non-null\");", "\n");
  }

  std::string tuple_body(QualType type) {
    std::vector<std::string> parts;
    for (const QualType element : type_arguments(type))
      parts.push_back(or_else(element, concat("std::get<", parts.size(), ">(value)"), "_"));
    return braced(parts);
  }

  std::string variant_body(QualType type) {
    std::string body;
    size_t index = 0;
    for (const QualType alternative : type_arguments(type)) {
      body +=
          concat("  if (value.index() == ", index, ") { ",
                 or_else(alternative, concat("std::get<", index, ">(value)"), concat('#', index)), " }\n");
      ++index;
    }
    return body;
  }

  std::string range_body(QualType element, bool unordered) {
    const std::string shown = or_else(element, "element", "_");
    const std::string each = unordered
                                 ? concat(
                                       "  heddle_harness::Text all;\n  for (const auto& element : value) {\n "
                                       "   heddle_harness::Text out;\n    ",
                                       shown, "\n    all.collect(out);\n  }\n  out.add_collected(all);\n")
                                 : concat(
                                       "  int count = 0;\n  for (const auto& element : value) {\n    if "
                                       "(count++) out.add(\", \");\n    ",
                                       shown, "\n  }\n");
    return concat(
        "  if (value.size() > 256) return out.natural(value.size()), out.add(\" elements\");\n  "
        "out.add(\"{\");\n",
        each, "  out.add(\"}\");\n");
  }

  std::string record_body(QualType type) {
    constexpr size_t kMaxParts = 16;
    const clang::CXXRecordDecl& record = *types_.record(type);
    if (record.isUnion() || holds(record, "mutex atomic")) return "";
    std::vector<std::string> parts;
    const auto add = [&](QualType part, const std::string& member) {
      const std::string shown = statement(part, "value." + member);
      if (!shown.empty() && parts.size() < kMaxParts) parts.push_back(shown);
    };
    for (const clang::FieldDecl* field : record.fields()) {
      if (field->getAccess() == clang::AS_public && !field->getName().empty())
        add(field->getType(), field->getNameAsString());
    }
    for (const clang::CXXMethodDecl* method : record.methods()) {
      const bool getter = method->getAccess() == clang::AS_public && method->isConst() &&
                          method->param_empty() && method->getIdentifier() != nullptr;
      const clang::FieldDecl* field = getter ? returned_field(*method) : nullptr;
      if (field != nullptr && !field->getType()->isReferenceType())
        add(bare(method->getReturnType()), method->getNameAsString() + "()");
    }
    if (parts.empty()) return "";
    context_.reading.shows_fields = context_.reading.shows_fields || !is_std(type);
    return braced(parts);
  }

  static std::string braced(const std::vector<std::string>& parts) {
    return concat("  out.add(\"{\");\n  ", join(parts, "\n  out.add(\", \");\n  "), "\n  out.add(\"}\");\n");
  }

  Context& context_;
  const Types& types_;
  bool& borrows_;
  int depth_ = 0;
};

ResultKind kind_of_value(const Types& types, QualType type) {
  if (type->isBooleanType()) return ResultKind::Bool;
  if (type->isEnumeralType()) return ResultKind::Enumerator;
  if (type->isArithmeticType() || types.is_duration(type)) return ResultKind::Number;
  const bool may_be_empty =
      type->isPointerType() || types.is_optional(type) || !types.smart_pointee(type).isNull();
  return may_be_empty ? ResultKind::Optional : ResultKind::Value;
}

}  // namespace

std::string show_statement(Context& context, QualType type, const std::string& expression, bool& borrows) {
  return ResultPrinter(context, borrows).statement(type, expression);
}

void read_result(Context& context, const Callee& callee, Operation& operation) {
  const Types& types = context.types;
  const QualType type = callee.function->getReturnType();
  if (type->isVoidType()) return;
  // A guard that outlived the call would block every other one.
  if (!type->isReferenceType() && type->isRecordType() &&
      (types.is_lock_guard(type) || !types.is_movable(bare(type)))) {
    operation.code = concat("static_cast<void>(", operation.code, ")");
    return;
  }
  // A call that fails may leave anything in its outputs.
  if (type->isBooleanType()) operation.success = "result";

  bool borrows = false;
  if (types.spell(type) == "const char *" && !context.fires(Rule::BufferResult, callee.name)) {
    operation.show = "if (result) out.quoted(result, __builtin_strlen(result)); else out.add(\"null\");";
    borrows = true;
  } else {
    operation.show = show_statement(context, type, "result", borrows);
  }
  operation.result = operation.show.empty() ? ResultKind::Opaque
                     : borrows              ? ResultKind::View
                                            : kind_of_value(types, type);
}

}  // namespace heddle
