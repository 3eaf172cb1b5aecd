// The public methods of a class, as operations. Each is written as a call expression, so that Clang itself
// resolves inheritance and default arguments.

#include <algorithm>

#include "clang/AST/Mangle.h"
#include "clang/Basic/SourceManager.h"
#include "frontend/ast/clang_versions.h"
#include "frontend/ast/context.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

void add_member_names(const clang::CXXRecordDecl& record, std::vector<clang::DeclarationName>& names) {
  for (const clang::Decl* member : record.decls()) {
    const auto* named = llvm::dyn_cast<clang::NamedDecl>(member);
    if (named == nullptr || (named->isImplicit() && !llvm::isa<clang::UsingShadowDecl>(named))) continue;
    const clang::FunctionDecl* function = named->getUnderlyingDecl()->getAsFunction();
    if (function == nullptr || llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(function))
      continue;
    if (std::ranges::find(names, named->getDeclName()) == names.end()) names.push_back(named->getDeclName());
  }
  for (const clang::CXXBaseSpecifier& base : record.bases()) {
    const bool offers =
        base.getAccessSpecifier() == clang::AS_public && name_of(base.getType()) != "enable_shared_from_this";
    if (offers) add_member_names(*base.getType()->getAsCXXRecordDecl(), names);
  }
}

bool is_plumbing(const clang::FunctionDecl& function) {
  switch (function.getOverloadedOperator()) {
    case clang::OO_New:
    case clang::OO_Delete:
    case clang::OO_Array_New:
    case clang::OO_Array_Delete: return true;
    default: return function.isDeleted() || function.isImplicit() || function.isDefaulted();
  }
}

bool has_same_parameters(const clang::FunctionDecl& one, const clang::FunctionDecl& other) {
  return std::ranges::equal(one.parameters(), other.parameters(), [&](const auto* a, const auto* b) {
    return one.getASTContext().hasSameType(a->getType(), b->getType());
  });
}

bool is_const_method(const clang::FunctionDecl& function) {
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
  return method != nullptr && method->isConst();
}

const clang::FunctionDecl* definition_of(const clang::FunctionDecl& function) {
  const clang::FunctionDecl* pattern = function.getTemplateInstantiationPattern();
  return (pattern != nullptr ? pattern : &function)->getDefinition();
}

std::string scoped_name(const clang::NamedDecl& declaration) {
  std::string name = declaration.getNameAsString();
  for (const clang::DeclContext* scope = declaration.getDeclContext(); scope != nullptr;
       scope = scope->getParent()) {
    const auto* named = llvm::dyn_cast<clang::NamedDecl>(scope);
    if (named != nullptr && !scope->isInlineNamespace() && !named->getDeclName().isEmpty())
      name = concat(named->getNameAsString(), "::", name);
  }
  return name;
}

// Empty if the header defines it, or nothing does.
std::string outside_symbol(const clang::FunctionDecl& function) {
  if (definition_of(function) != nullptr || function.isPureVirtual() || function.isDefaulted() ||
      function.isImplicit() || function.isDeleted())
    return "";
  return clang::ASTNameGenerator(function.getASTContext()).getName(&function);
}

Pattern operator_display(const clang::FunctionDecl& function, const Pattern& receiver) {
  const clang::OverloadedOperatorKind kind = function.getOverloadedOperator();
  if (kind == clang::OO_Call) return receiver + "($*)";
  if (kind == clang::OO_Subscript) return receiver + "[$*]";
  const std::string symbol = clang::getOperatorSpelling(kind);
  if (function.param_empty()) return kind == clang::OO_Arrow ? receiver + ".operator->()" : symbol + receiver;
  if (kind == clang::OO_PlusPlus || kind == clang::OO_MinusMinus) return receiver + symbol;
  // A bar separates threads in a scenario.
  return symbol.starts_with('|') ? concat(receiver, ".operator", symbol, "($*)")
                                 : concat(receiver, " ", symbol, " $*");
}

// Whether it can only look at the objects that it is given.
bool only_reads(const Context& context, const clang::FunctionDecl& function) {
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
  if (method != nullptr && !method->isStatic()) return method->isConst();
  return std::ranges::none_of(function.parameters(), [&](const clang::ParmVarDecl* parameter) {
    const QualType type = parameter->getType();
    const bool may_be_object =
        points_to_subject(context, type) || (type->isDependentType() && !type->getPointeeType().isNull());
    return may_be_object && !type->getPointeeType().isConstQualified();
  });
}

std::string reason_not_requested(const Subject& subject, const std::string& name,
                                 const std::string& signature) {
  if (matches_any(subject.excludes, name, signature)) return "left out by --exclude";
  return subject.methods.empty() || matches_any(subject.methods, name, signature) ? ""
                                                                                  : "not named by --method";
}

Objection read_method(Context& context, const Callee& callee, const std::vector<Callee>& all,
                      Operation& operation) {
  const bool insisted = is_insisted_on(context, callee);
  Objection objection = reason_to_leave_out(context, callee);
  if (!objection.reason.empty() && (!insisted || objection.rule == Rule::UnlockName)) return objection;
  objection = {start_operation(context, callee, operation)};
  if (!objection.reason.empty()) return objection;

  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(callee.function);
  const bool has_receiver = method != nullptr ? !method->isStatic() : callee.first_parameter > 0;
  const auto is_token = [](const Parameter& parameter) { return parameter.type.has_form(Form::Role::Token); };
  if (!has_receiver && std::ranges::any_of(operation.parameters, is_token))
    return {"an argument must be made from an object, and it is given none"};
  if (has_receiver) operation.receiver = kObject;
  operation.may_use_accessor = has_receiver && !context.model().accessor.signature.empty();
  write_call(context, callee, operation);
  if (const Callee* unlock = unlock_of(context, callee, all)) {
    context.note(Rule::LockName, callee.name);
    context.note(Rule::LockName, unlock->name);
    pair_with_unlock(callee, *unlock, operation);
  } else {
    read_result(context, callee, operation);
  }
  const Objection alone = insisted ? Objection() : reason_to_run_alone(context, callee, all);
  if (!alone.rule) return {};
  operation.sequential_only = true;
  context.note(*alone.rule, callee.name);
  const std::string warning =
      concat(callee.name, " is not thread-safe (", alone.reason,
             "), so it is called only before and after the threads; name it with --method to test it");
  std::vector<std::string>& warnings = context.reading.warnings;
  if (std::ranges::find(warnings, warning) == warnings.end()) warnings.push_back(warning);
  return {};
}

bool is_paired_unlock(const Context& context, const Callee& callee, const std::vector<Callee>& all) {
  return std::ranges::any_of(all,
                             [&](const Callee& other) { return unlock_of(context, other, all) == &callee; });
}

}  // namespace

SourceRange source_of(const clang::FunctionDecl& function) {
  const clang::FunctionDecl* definition = definition_of(function);
  const clang::SourceManager& sources = function.getASTContext().getSourceManager();
  const clang::CharSourceRange range =
      sources.getExpansionRange((definition != nullptr ? definition : &function)->getSourceRange());
  const clang::PresumedLoc begin = sources.getPresumedLoc(range.getBegin());
  if (begin.isInvalid()) return {};
  return {absolute_path(begin.getFilename()), begin.getLine(), sources.getPresumedLineNumber(range.getEnd())};
}

bool is_insisted_on(const Context& context, const Callee& callee) {
  const std::vector<std::string>& named = context.subject.methods;
  return std::ranges::count(named, callee.name) > 0 ||
         std::ranges::count(named, signature_of(context, callee)) > 0;
}

Callee declared_callee(const clang::NamedDecl& declaration) {
  Callee callee;
  callee.declared = declaration.getAsFunction();
  callee.name = declaration.getNameAsString();
  return callee;
}

void list_uncalled(Context& context, const Callee& callee, const Objection& objection) {
  const std::string signature = signature_of(context, callee);
  std::vector<UncalledMethod>& skipped = context.model().skipped;
  if (std::ranges::find(skipped, signature, &UncalledMethod::signature) != skipped.end()) return;
  const std::string unwanted = reason_not_requested(context.subject, callee.name, signature);
  skipped.push_back({callee.name, signature, unwanted.empty() ? objection.reason : unwanted,
                     !unwanted.empty(), only_reads(context, *callee.declared)});
  if (unwanted.empty() && objection.rule) context.note(*objection.rule, callee.name);
}

std::vector<Callee> callees_or_listed(Context& context, clang::NamedDecl& declaration) {
  std::vector<Callee> callees = callees_of(context, declaration);
  if (callees.empty())
    list_uncalled(context, declared_callee(declaration),
                  {"no template arguments were found that it accepts"});
  return callees;
}

bool matches_any(const std::vector<std::string>& patterns, const std::string& name,
                 const std::string& signature) {
  return std::ranges::any_of(
      patterns, [&](const std::string& pattern) { return method_matches(pattern, name, signature); });
}

std::string signature_of(const Context& context, const Callee& callee) {
  const clang::FunctionDecl& function = *callee.declared;
  std::vector<std::string> parameters;
  for (const clang::ParmVarDecl* parameter : function.parameters())
    parameters.push_back(context.types.brief(parameter->getType().getUnqualifiedType()));
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
  const bool on_rvalue = method != nullptr && method->getRefQualifier() == clang::RQ_RValue;
  return concat(callee.name, "(", join(parameters, ", "), ")", is_const_method(function) ? " const" : "",
                on_rvalue ? " &&" : "");
}

std::string start_operation(Context& context, const Callee& callee, Operation& operation) {
  const clang::FunctionDecl& function = *callee.function;
  operation.name = context.method = callee.name;
  operation.qualified_name = scoped_name(function);
  operation.signature = signature_of(context, callee);
  operation.source = source_of(function);
  operation.is_const =
      callee.first_parameter > 0
          ? function.getParamDecl(0)->getType()->getPointeeType().isConstQualified()
          : is_const_method(function) || (!llvm::isa<clang::CXXMethodDecl>(function) &&
                                          takes_subject(context, function) && only_reads(context, function));
  if (const std::string symbol = outside_symbol(function); !symbol.empty())
    context.reading.symbols[operation.signature] = symbol;
  return read_parameters(context, callee, 0, operation);
}

std::vector<Callee> public_methods(Context& context, const clang::CXXRecordDecl& record,
                                   bool lists_failures) {
  std::vector<clang::DeclarationName> names;
  add_member_names(record, names);
  std::vector<Callee> all;
  for (const clang::DeclarationName name : names) {
    std::vector<clang::NamedDecl*> overloads = context.types.lookup(&record, name);
    std::erase_if(overloads, [](const clang::NamedDecl* one) { return one->getAsFunction() == nullptr; });
    std::ranges::sort(overloads, {},
                      [](const clang::NamedDecl* one) { return one->getLocation().getRawEncoding(); });
    for (clang::NamedDecl* overload : overloads) {
      const clang::FunctionDecl& function = *overload->getAsFunction();
      if (is_plumbing(function)) continue;
      for (Callee callee : (lists_failures ? callees_or_listed : callees_of)(context, *overload)) {
        callee.needs_exact_types = callee.needs_exact_types || overloads.size() > 1;
        callee.has_mutable_twin =
            is_const_method(function) && std::ranges::any_of(overloads, [&](const clang::NamedDecl* other) {
              return !is_const_method(*other->getAsFunction()) &&
                     has_same_parameters(function, *other->getAsFunction());
            });
        all.push_back(std::move(callee));
      }
    }
  }
  return all;
}

void write_call(const Context& context, const Callee& callee, Operation& operation) {
  const clang::FunctionDecl& function = *callee.function;
  const std::string call = concat(callee.name, callee.template_arguments, "($*)");
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
  if (method == nullptr) {
    const bool by_pointer =
        callee.first_parameter > 0 && function.getParamDecl(0)->getType()->isPointerType();
    const char* object = callee.first_parameter == 0 ? "" : by_pointer ? "$p, " : "$o, ";
    // A friend that is defined inside the class is found only through its arguments.
    operation.code =
        concat(callee.is_friend ? callee.name : "::" + scoped_name(function), "(", object, "$*)");
    operation.display = concat(callee.name, callee.first_parameter > 0 ? "($o, $*)" : "($*)");
    return;
  }
  if (method->isStatic()) {
    operation.code = "$c::" + call;
    operation.display = concat(name_of(context.self), "::", call);
    return;
  }
  const Pattern object = callee.has_mutable_twin ? "static_cast<const $c&>($o)" : "$o";
  operation.code = concat(object, ".", call);
  operation.display = function.isOverloadedOperator() ? operator_display(function, "$o") : "$o." + call;
  if (const auto* conversion = llvm::dyn_cast<clang::CXXConversionDecl>(method)) {
    operation.code = concat(object, ".operator ", context.types.spell(conversion->getConversionType()), "()");
  }
}

void add_methods(Context& context, const std::vector<Callee>& callees) {
  find_products(context, callees);
  std::vector<std::pair<const Callee*, Operation>> accepted;
  for (const Callee& callee : callees) {
    if (is_paired_unlock(context, callee, callees)) continue;
    Operation operation;
    Objection objection = {reason_not_requested(context.subject, callee.name, signature_of(context, callee))};
    if (objection.reason.empty()) objection = read_method(context, callee, callees, operation);
    if (objection.reason.empty()) {
      accepted.emplace_back(&callee, std::move(operation));
    } else {
      list_uncalled(context, callee, objection);
    }
  }
  for (auto& [callee, operation] : accepted) {
    keep_result(context, *callee, operation);
    // One guess at a template that works is enough.
    std::erase_if(context.model().skipped,
                  [&](const UncalledMethod& method) { return method.signature == operation.signature; });
    context.model().operations.push_back(std::move(operation));
  }
  add_resource_operations(context);
}

void add_declared_methods(Context& context, const clang::CXXRecordDecl& record) {
  const clang::SourceManager& sources = context.types.ast().getSourceManager();
  const QualType type = type_of_record(record);
  (&record == context.record ? context.model().qualified_name : context.model().bases.emplace_back()) =
      scoped_name(record);
  if (!is_std(type)) {
    const clang::CXXRecordDecl* pattern = record.getTemplateInstantiationPattern();
    context.reading.files.insert(
        sources.getFilename(sources.getExpansionLoc((pattern != nullptr ? pattern : &record)->getLocation()))
            .str());
    for (const clang::CXXMethodDecl* method : record.methods()) {
      const std::string symbol = llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(method)
                                     ? ""
                                     : outside_symbol(*method);
      if (!symbol.empty()) context.reading.declared_methods.insert(symbol);
    }
  }
  for (const clang::CXXBaseSpecifier& base : record.bases())
    add_declared_methods(context, *base.getType()->getAsCXXRecordDecl());
}

}  // namespace heddle
