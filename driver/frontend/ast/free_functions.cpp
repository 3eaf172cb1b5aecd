// The functions that belong to a class without being members of it: a C API, friends, and other free
// functions.

#include <algorithm>

#include "clang/AST/DeclFriend.h"
#include "clang/Basic/SourceManager.h"
#include "frontend/ast/clang_versions.h"
#include "frontend/ast/context.h"
#include "llvm/ADT/Sequence.h"
#include "support/text.h"

namespace heddle {
namespace {

// A function can be declared many times.
class FunctionList {
 public:
  void leave_out(const clang::FunctionDecl& function) { seen_.insert(function.getCanonicalDecl()); }

  void add(clang::Decl* declaration) {
    auto* named = llvm::dyn_cast_or_null<clang::NamedDecl>(declaration);
    const clang::FunctionDecl* function = named == nullptr ? nullptr : named->getAsFunction();
    if (function == nullptr || llvm::isa<clang::CXXMethodDecl, clang::CXXDeductionGuideDecl>(function) ||
        function->isDeleted() || function->isImplicit() || function->isFunctionTemplateSpecialization())
      return;
    if (seen_.insert(function->getCanonicalDecl()).second) functions_.push_back(named);
  }

  void add_members(const clang::DeclContext& scope) {
    for (clang::Decl* member : scope.decls()) {
      if (const auto* block = llvm::dyn_cast<clang::LinkageSpecDecl>(member)) add_members(*block);
      add(member);
    }
  }

  void add_friends(const clang::CXXRecordDecl& record) {
    for (const clang::FriendDecl* declaration : record.friends()) {
      clang::NamedDecl* named = declaration->getFriendDecl();
      const clang::FunctionDecl* function = named == nullptr ? nullptr : named->getAsFunction();
      // As in `friend void swap<>(Box&, Box&)`.
      add(function != nullptr && function->getPrimaryTemplate() != nullptr ? function->getPrimaryTemplate()
                                                                           : named);
    }
    for (const clang::CXXBaseSpecifier& base : record.bases()) {
      if (base.getAccessSpecifier() == clang::AS_public && !is_std(base.getType()))
        add_friends(*base.getType()->getAsCXXRecordDecl());
    }
  }

  // Those that were added since the last time.
  std::vector<clang::NamedDecl*> take() { return std::exchange(functions_, {}); }

 private:
  std::set<const clang::FunctionDecl*> seen_;
  std::vector<clang::NamedDecl*> functions_;
};

// Also as a template has it: `Box<T>&`.
bool names_subject(const Context& context, QualType type) {
  if (points_to_subject(context, type)) return true;
  type = bare(type->isPointerType() ? type->getPointeeType() : type);
  if (!type->isDependentType()) {
    // A base is complete already, and asking of any other class would instantiate it.
    return context.types.same(type, context.self) || (!type->isIncompleteType() && is_subject(context, type));
  }
  const auto* written = type.getCanonicalType()->getAs<clang::TemplateSpecializationType>();
  const clang::TemplateDecl* pattern =
      written == nullptr ? nullptr : written->getTemplateName().getAsTemplateDecl();
  return pattern != nullptr && pattern->getNameAsString() == name_of(context.self);
}

bool is_place_for_subject(const Context& context, QualType type) {
  return type->isPointerType() && points_to_subject(context, type->getPointeeType());
}

clang::FileID file_of(const clang::Decl& declaration) {
  const clang::SourceManager& sources = declaration.getASTContext().getSourceManager();
  return sources.getFileID(sources.getExpansionLoc(declaration.getLocation()));
}

void add_callees(Context& context, clang::NamedDecl& declaration, bool is_friend,
                 std::vector<Callee>& callees) {
  for (Callee callee : callees_or_listed(context, declaration)) {
    const clang::FunctionDecl& function = *callee.function;
    if (is_friend && !takes_subject(context, function) && !is_insisted_on(context, callee)) {
      list_uncalled(context, callee,
                    {concat("it is a friend that takes no ", name_of(context.self),
                            "; name it with --method to test it")});
      continue;
    }
    const bool starts_with_object =
        !function.param_empty() && points_to_subject(context, function.getParamDecl(0)->getType());
    callee.first_parameter = starts_with_object ? 1 : 0;
    callee.is_friend = is_friend;
    callee.needs_exact_types |= is_friend || !function.isExternC();
    callees.push_back(std::move(callee));
  }
}

}  // namespace

bool takes_subject(const Context& context, const clang::FunctionDecl& function) {
  return llvm::any_of(llvm::seq(function.getNumParams()), [&](unsigned index) {
    return names_subject(context, function.getParamDecl(index)->getType()) ||
           is_object_array(context, function, index);
  });
}

std::vector<clang::NamedDecl*> free_functions(const Context& context) {
  const clang::Decl* handle = context.void_alias;
  if (handle == nullptr) handle = context.self->getAsTagDecl();
  const clang::DeclContext* scope = handle->getDeclContext()->getEnclosingNamespaceContext();
  llvm::SmallVector<clang::DeclContext*> blocks;
  const_cast<clang::DeclContext*>(scope)->collectAllContexts(blocks);
  FunctionList list;
  for (const clang::DeclContext* block : blocks) list.add_members(*block);
  return list.take();
}

std::vector<Callee> api_functions(Context& context) {
  std::vector<Callee> callees;
  for (clang::NamedDecl* declaration : free_functions(context)) {
    const clang::FunctionDecl& function = *declaration->getAsFunction();
    const auto parameters = function.parameters();
    const bool takes = takes_subject(context, function);
    const bool fills_first = !parameters.empty() &&
                             is_place_for_subject(context, parameters.front()->getType()) &&
                             !is_object_array(context, function, 0);
    const bool fills_last =
        !takes && !parameters.empty() && is_place_for_subject(context, parameters.back()->getType());
    if (!takes && !fills_first && !fills_last && !points_to_subject(context, function.getReturnType()))
      continue;
    const size_t first = callees.size();
    add_callees(context, *declaration, false, callees);
    for (Callee& callee : llvm::drop_begin(callees, first)) {
      if (fills_first) callee.first_parameter = 1;
      callee.ends_with_object = fills_last && !fills_first;
    }
  }
  return callees;
}

std::vector<Callee> further_functions(Context& context, const std::vector<Callee>& api) {
  std::vector<Callee> callees;
  FunctionList list;
  std::set<clang::FileID> api_files;
  for (const Callee& callee : api) {
    list.leave_out(*callee.declared);
    api_files.insert(file_of(*callee.declared));
  }
  if (context.record != nullptr) list.add_friends(*context.record);
  for (clang::NamedDecl* declaration : list.take()) add_callees(context, *declaration, true, callees);
  if (is_std(context.self)) return callees;

  for (clang::NamedDecl* declaration : free_functions(context)) list.add(declaration);
  for (clang::NamedDecl* declaration : list.take()) {
    const Callee declared = declared_callee(*declaration);
    const bool takes = takes_subject(context, *declared.declared);
    if (!takes && !api_files.contains(file_of(*declaration))) continue;
    if (is_insisted_on(context, declared) || (takes && !context.rules.has(Rule::FreeFunction))) {
      add_callees(context, *declaration, false, callees);
    } else if (takes) {
      list_uncalled(
          context, declared,
          {"it is neither a member nor a friend; name it with --method to test it", Rule::FreeFunction});
    } else {
      list_uncalled(context, declared,
                    {concat("it takes no ", context.model().name, "; name it with --method to test it")});
    }
  }
  return callees;
}

}  // namespace heddle
