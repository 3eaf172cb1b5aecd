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

// "<int, 2>" for the parameters that have no default; nothing if one of them is beyond guessing.
std::optional<std::string> plain_template_arguments(const clang::ClassTemplateDecl& pattern) {
  const clang::TemplateParameterList& parameters = *pattern.getMostRecentDecl()->getTemplateParameters();
  std::vector<std::string> arguments;
  for (unsigned i = 0; i < parameters.getMinRequiredArguments(); ++i) {
    const clang::NamedDecl* parameter = parameters.getParam(i);
    if (llvm::isa<clang::TemplateTemplateParmDecl>(parameter)) return std::nullopt;
    if (const auto* value = llvm::dyn_cast<clang::NonTypeTemplateParmDecl>(parameter)) {
      arguments.emplace_back(value->getType()->isBooleanType() ? "true" : "2");
    } else {
      arguments.emplace_back(fits(Rule::MutexParameter, parameter->getName()) ? "std::mutex" : "int");
    }
  }
  if (arguments.empty() && parameters.getParam(0)->isParameterPack()) arguments.emplace_back("int");
  return concat("<", join(arguments, ", "), ">");
}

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
  explicit ClassFinder(const std::string& header) : header_(header) {}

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
    if (record->hasDefinition() ? !record->isThisDeclarationADefinition()
                                : pattern != nullptr || !record->isFirstDecl())
      return;
    const std::string name = name_of(type_of_record(*record));
    const std::optional<std::string> arguments = pattern != nullptr ? plain_template_arguments(*pattern) : "";
    if (name.empty() || name.starts_with("heddle_") || prefix.starts_with("heddle_") || !arguments) return;
    const bool is_included = !is_in_header(member, header_);
    const bool synchronises =
        !is_included && record->hasDefinition() && holds(*record, row_of(Rule::Synchronises).words);
    found_.push_back({concat(prefix, name, *arguments), synchronises, is_included});
    if (pattern == nullptr && record->hasDefinition()) search(*record, concat(prefix, name, "::"));
  }

  const std::string& header_;
  std::vector<ClassSummary> found_;
};

}  // namespace

std::vector<clang::NamedDecl*> module_functions(clang::ASTContext& ast, const std::string& header) {
  std::vector<clang::NamedDecl*> found;
  add_functions(*ast.getTranslationUnitDecl(), header, found);
  return found;
}

std::vector<ClassSummary> find_classes(clang::ASTContext& ast, const std::string& header) {
  ClassFinder finder(header);
  finder.search(*ast.getTranslationUnitDecl(), "");
  return std::move(finder).found();
}

}  // namespace heddle
