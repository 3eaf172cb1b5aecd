// The lines of a class's functions that access memory. The compiled code has only those that the harness can
// reach.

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

}  // namespace

void add_bodies(Context& context, const std::vector<Callee>& api) {
  if (context.record != nullptr) add_member_bodies(context, *context.record);
  std::set<const clang::FunctionDecl*> seen;
  for (const Callee& callee : api) {
    if (seen.insert(callee.declared).second) add_body(context, callee.declared);
  }
}

}  // namespace heddle
