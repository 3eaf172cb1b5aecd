// What the bodies of a class's functions show: the lines that access memory, of which the compiled code has
// only those that the harness can reach, and the constants that they test for.

#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "frontend/ast/clang_versions.h"
#include "frontend/ast/context.h"

namespace heddle {
namespace {

bool names_shared_memory(const clang::Stmt& statement) {
  if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(&statement))
    return llvm::isa<clang::FieldDecl>(member->getMemberDecl());
  const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(&statement);
  const auto* variable = name == nullptr ? nullptr : llvm::dyn_cast<clang::VarDecl>(name->getDecl());
  return variable != nullptr && variable->hasGlobalStorage() && !variable->getType().isConstQualified();
}

void add_access_lines(const clang::SourceManager& sources, const clang::Stmt* statement,
                      std::set<uint32_t>& lines) {
  if (statement == nullptr) return;
  if (names_shared_memory(*statement))
    lines.insert(sources.getPresumedLineNumber(sources.getExpansionLoc(statement->getEndLoc())));
  for (const clang::Stmt* child : statement->children()) add_access_lines(sources, child, lines);
}

void add_body(Context& context, const clang::FunctionDecl* function) {
  if (function == nullptr || function->isImplicit() || function->isDefaulted() || !function->hasBody() ||
      llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(function))
    return;
  std::set<uint32_t> lines;
  add_access_lines(context.types.ast().getSourceManager(), function->getBody(), lines);
  context.model().bodies.push_back({source_of(*function), {lines.begin(), lines.end()}});
}

void add_member_bodies(Context& context, const clang::CXXRecordDecl& record) {
  if (is_std(type_of_record(record))) return;
  const clang::CXXRecordDecl* pattern = record.getTemplateInstantiationPattern();
  for (const clang::Decl* member : (pattern != nullptr ? pattern : &record)->decls())
    add_body(context, member->getAsFunction());
  for (const clang::CXXBaseSpecifier& base : record.bases())
    add_member_bodies(context, *base.getType()->getAsCXXRecordDecl());
}

void add_compared_constants(const clang::Stmt* statement, const clang::FieldDecl& field,
                            std::set<int64_t>& found) {
  if (statement == nullptr) return;
  if (const auto* test = llvm::dyn_cast<clang::BinaryOperator>(statement);
      test != nullptr && test->isEqualityOp()) {
    for (const auto& [one, other] :
         {std::pair(test->getLHS(), test->getRHS()), {test->getRHS(), test->getLHS()}}) {
      const auto* member = llvm::dyn_cast<clang::MemberExpr>(one->IgnoreParenImpCasts());
      const auto* literal = llvm::dyn_cast<clang::IntegerLiteral>(other->IgnoreParenImpCasts());
      if (member != nullptr && member->getMemberDecl() == &field && literal != nullptr &&
          literal->getValue().ult(256))
        found.insert(static_cast<int64_t>(literal->getValue().getZExtValue()));
    }
  }
  for (const clang::Stmt* child : statement->children()) add_compared_constants(child, field, found);
}

bool is_parameter(const clang::Expr* expression, const clang::ParmVarDecl& parameter) {
  // A template keeps the brackets of an initialiser.
  if (const auto* list = llvm::dyn_cast_or_null<clang::ParenListExpr>(expression))
    expression = list->getNumExprs() == 1 ? list->getExpr(0) : nullptr;
  if (const auto* list = llvm::dyn_cast_or_null<clang::InitListExpr>(expression))
    expression = list->getNumInits() == 1 ? list->getInit(0) : nullptr;
  const auto* name =
      expression == nullptr ? nullptr : llvm::dyn_cast<clang::DeclRefExpr>(expression->IgnoreParenImpCasts());
  return name != nullptr && name->getDecl() == &parameter;
}

}  // namespace

std::vector<int64_t> singled_out_values(const clang::FunctionDecl& constructor, unsigned parameter) {
  const clang::FunctionDecl* pattern = constructor.getTemplateInstantiationPattern();
  const auto* definition = llvm::dyn_cast_or_null<clang::CXXConstructorDecl>(
      (pattern != nullptr ? pattern : &constructor)->getDefinition());
  if (definition == nullptr || parameter >= definition->getNumParams()) return {};
  std::set<int64_t> found;
  for (const clang::CXXCtorInitializer* initialiser : definition->inits()) {
    if (!initialiser->isMemberInitializer() ||
        !is_parameter(initialiser->getInit(), *definition->getParamDecl(parameter)))
      continue;
    for (const clang::Decl* member : definition->getParent()->decls()) {
      if (const clang::FunctionDecl* function = member->getAsFunction())
        add_compared_constants(function->getBody(), *initialiser->getMember(), found);
    }
  }
  return {found.begin(), found.end()};
}

void add_bodies(Context& context, const std::vector<Callee>& api) {
  if (context.record != nullptr) add_member_bodies(context, *context.record);
  std::set<const clang::FunctionDecl*> seen;
  for (const Callee& callee : api) {
    if (seen.insert(callee.declared).second) add_body(context, callee.declared);
  }
}

}  // namespace heddle
