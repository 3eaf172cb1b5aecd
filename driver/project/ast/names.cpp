#include "project/ast/names.h"

#include "clang/AST/DeclTemplate.h"
#include "config/rules.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {

const std::string& ProjectNames::file_of(const clang::Decl& declaration) {
  const clang::FileID file = sources_.getFileID(sources_.getExpansionLoc(declaration.getLocation()));
  const auto [known, is_new] = files_.try_emplace(file);
  if (is_new) {
    if (const clang::OptionalFileEntryRef entry = sources_.getFileEntryRefForID(file))
      known->second = absolute_path(entry->getName().str());
  }
  return known->second;
}

SourceRange ProjectNames::range_of(const clang::Decl& declaration) {
  const clang::CharSourceRange range = sources_.getExpansionRange(declaration.getSourceRange());
  return {file_of(declaration), sources_.getExpansionLineNumber(range.getBegin()),
          sources_.getExpansionLineNumber(range.getEnd())};
}

std::string ProjectNames::key_of(const clang::NamedDecl& declaration) {
  std::string key = plain_name(declaration);
  bool is_local = false;
  for (const clang::DeclContext* scope = declaration.getDeclContext(); scope != nullptr;
       scope = scope->getParent()) {
    const auto* space = llvm::dyn_cast<clang::NamespaceDecl>(scope);
    const auto* named = llvm::dyn_cast<clang::NamedDecl>(scope);
    is_local |= space != nullptr && space->isAnonymousNamespace();
    if (named != nullptr && (space == nullptr || !(space->isInline() || space->isAnonymousNamespace())))
      key = concat(plain_name(*named), "::", key);
  }
  const clang::FunctionDecl* function = declaration.getAsFunction();
  is_local |= function != nullptr && !llvm::isa<clang::CXXMethodDecl>(function) && function->isStatic();
  return is_local ? concat(key, '@', file_of(*declaration.getCanonicalDecl())) : key;
}

const clang::NamedDecl* ProjectNames::handle_of(clang::QualType type) {
  const clang::QualType pointee = type->getPointeeType();
  if (pointee.isNull()) return nullptr;
  const clang::NamedDecl* handle = class_of(pointee);
  if (pointee->isVoidType()) {
    const auto* alias = type->getAs<clang::TypedefType>();
    if (alias == nullptr) alias = pointee->getAs<clang::TypedefType>();
    if (alias != nullptr) handle = alias->getDecl();
  }
  return handle != nullptr && is_own(*handle) ? handle : nullptr;
}

const clang::NamedDecl* class_of(clang::QualType type) {
  if (type.isNull()) return nullptr;
  type = type.getNonReferenceType();
  if (const clang::TagDecl* tag = type->getAsTagDecl()) return tag->isEnum() ? nullptr : tag;
  if (const auto* deduced = type->getAs<clang::DeducedTemplateSpecializationType>())
    return deduced->getTemplateName().getAsTemplateDecl();
  const auto* written = type.getCanonicalType()->getAs<clang::TemplateSpecializationType>();
  return written == nullptr ? nullptr : written->getTemplateName().getAsTemplateDecl();
}

std::string plain_name(const clang::NamedDecl& declaration) {
  if (const clang::FunctionDecl* function = declaration.getAsFunction();
      llvm::isa_and_nonnull<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(function)) {
    return concat(llvm::isa<clang::CXXDestructorDecl>(function) ? "~" : "",
                  plain_name(*llvm::cast<clang::CXXMethodDecl>(function)->getParent()));
  }
  const auto* tag = llvm::dyn_cast<clang::TagDecl>(&declaration);
  const clang::NamedDecl* alias = tag == nullptr ? nullptr : tag->getTypedefNameForAnonDecl();
  return (alias != nullptr ? *alias : declaration).getNameAsString();
}

bool refers_to_object(clang::QualType type) {
  if (type.isNull()) return false;
  const clang::QualType pointee = type->getPointeeType();
  if (pointee.isNull()) return false;
  const clang::NamedDecl* record = class_of(pointee);
  return !(pointee->isAnyCharacterType() && pointee.isConstQualified()) && !pointee->isFunctionType() &&
         (record == nullptr || !plain_name(*record).starts_with("basic_string"));
}

EffectSet library_effects(const std::string& owner, const std::string& function) {
  static std::map<std::string, EffectSet> known;
  const std::string name = concat(owner, ' ', function);
  const auto [entry, is_new] = known.try_emplace(name);
  if (!is_new) return entry->second;
  const bool is_lifetime =
      function == owner || function.starts_with('~') || fits(Rule::LibrarySetUp, function);
  // `weak_ptr::lock` and `flock` are no locks, so the class or the rest of the name must say so too.
  const std::string& family = owner.empty() ? function : owner;
  EffectSet effects = 0;
  if (fits(Rule::LibraryAtomic, family)) {
    effects = function == owner ? 0 : kAtomics;
  } else if (fits(Rule::LibraryWait, family)) {
    effects = is_lifetime || function.empty() ? 0 : kWaits;
  } else if (fits(Rule::LibraryLock, family)) {
    const bool is_guard = function == owner && fits(Rule::LibraryGuard, owner);
    effects = is_guard                             ? kLocks | kUnlocks
              : is_lifetime                        ? 0
              : fits(Rule::UnlockName, function)   ? kUnlocks
              : fits(Rule::LibraryLocks, function) ? kLocks
                                                   : 0;
  } else if (owner.empty() ? fits(Rule::LibraryStart, function) : fits(Rule::LibraryThread, owner)) {
    effects = kThreads;
  }
  return entry->second = effects;
}

}  // namespace heddle
