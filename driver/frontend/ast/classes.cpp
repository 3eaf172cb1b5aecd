// The classes that a header offers.

#include <algorithm>

#include "clang/Basic/SourceManager.h"
#include "frontend/ast/clang_versions.h"
#include "frontend/ast/context.h"
#include "support/files.h"
#include "support/text.h"
#include "support/words.h"

namespace heddle {
namespace {

bool is_in_header(const clang::Decl& declaration, const std::string& header) {
  const clang::SourceManager& sources = declaration.getASTContext().getSourceManager();
  const std::string file =
      absolute_path(sources.getFilename(sources.getExpansionLoc(declaration.getLocation())).str());
  return file == header || file.ends_with("/" + header);
}

void add_functions(const clang::DeclContext& scope, const std::string& header,
                   std::vector<clang::NamedDecl*>& found) {
  for (clang::Decl* member : scope.decls()) {
    const auto* inner = llvm::dyn_cast<clang::NamespaceDecl>(member);
    if (llvm::isa<clang::LinkageSpecDecl>(member) || (inner != nullptr && !inner->isStdNamespace() &&
                                                      !has_word(inner->getName(), "detail* internal impl")))
      add_functions(*llvm::cast<clang::DeclContext>(member), header, found);
    const clang::FunctionDecl* function = member->getAsFunction();
    if (function == nullptr || llvm::isa<clang::CXXMethodDecl>(function) ||
        function->getIdentifier() == nullptr || function->isImplicit() || function->isDeleted() ||
        !function->isFirstDecl() || function->isMain())
      continue;
    if (is_in_header(*function, header)) found.push_back(llvm::cast<clang::NamedDecl>(member));
  }
}

class ClassFinder {
 public:
  ClassFinder(const std::string& header, std::string_view wanted) : header_(header), wanted_(wanted) {}

  void search(const clang::DeclContext& scope, const std::string& prefix) {
    for (const clang::Decl* member : scope.decls()) {
      if (const auto* inner = llvm::dyn_cast<clang::NamespaceDecl>(member)) {
        const bool unwritten = inner->isInline() || inner->isAnonymousNamespace();
        search(*inner, unwritten ? prefix : concat(prefix, inner->getNameAsString(), "::"));
      } else if (const auto* block = llvm::dyn_cast<clang::LinkageSpecDecl>(member)) {
        search(*block, prefix);
      } else if (member->getAccess() == clang::AS_public || member->getAccess() == clang::AS_none) {
        consider(*member, prefix);
      }
    }
  }

  std::vector<ClassSummary> found() && { return std::move(found_); }

 private:
  void consider(const clang::Decl& member, const std::string& prefix) {
    const auto* pattern = llvm::dyn_cast<clang::ClassTemplateDecl>(&member);
    const auto* record =
        pattern != nullptr ? pattern->getTemplatedDecl() : llvm::dyn_cast<clang::CXXRecordDecl>(&member);
    if (record == nullptr || record->isImplicit() ||
        llvm::isa<clang::ClassTemplateSpecializationDecl>(record))
      return;
    // The handle of a C API is never defined.
    if (record->hasDefinition() ? !record->isThisDeclarationADefinition() : !record->isFirstDecl()) return;
    const std::string name = name_of(type_of_record(*record));
    if (name.empty() || name.starts_with("heddle_") || prefix.starts_with("heddle_")) return;
    const bool is_included = !is_in_header(member, header_);
    const std::optional<std::string> arguments =
        pattern != nullptr ? class_arguments(*pattern, !is_included || name == wanted_) : "";
    if (!arguments) return;
    const bool synchronises =
        !is_included && record->hasDefinition() && holds(*record, row_of(Rule::Synchronises).words);
    found_.push_back({concat(prefix, name, *arguments), synchronises, is_included});
    if (pattern == nullptr && record->hasDefinition()) search(*record, concat(prefix, name, "::"));
  }

  const std::string& header_;
  std::string_view wanted_;
  std::vector<ClassSummary> found_;
};

}  // namespace

std::vector<clang::NamedDecl*> module_functions(clang::ASTContext& ast, const std::string& header) {
  std::vector<clang::NamedDecl*> found;
  add_functions(*ast.getTranslationUnitDecl(), header, found);
  return found;
}

std::vector<ClassSummary> find_classes(clang::ASTContext& ast, const std::string& header,
                                       std::string_view wanted) {
  ClassFinder finder(header, wanted);
  finder.search(*ast.getTranslationUnitDecl(), "");
  return std::move(finder).found();
}

}  // namespace heddle
