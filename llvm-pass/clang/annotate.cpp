// A front-end plugin that carries no_sanitize("thread") into the IR, where Clang would leave no trace of it.
#include <memory>

#include "../markers.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

namespace heddle {
namespace {

bool ignores_races(const clang::FunctionDecl& function) {
  return llvm::any_of(function.specific_attrs<clang::NoSanitizeAttr>(),
                      [](const clang::NoSanitizeAttr* attribute) {
                        return llvm::is_contained(attribute->sanitizers(), "thread");
                      });
}

void annotate(clang::Decl& declaration) {
  if (auto* pattern = llvm::dyn_cast<clang::TemplateDecl>(&declaration)) {
    if (clang::Decl* templated = pattern->getTemplatedDecl()) annotate(*templated);
  }
  if (auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration);
      function != nullptr && ignores_races(*function)) {
    function->addAttr(
        clang::AnnotateAttr::CreateImplicit(function->getASTContext(), kRacesIgnored, nullptr, 0));
  }
  if (const auto* context = llvm::dyn_cast<clang::DeclContext>(&declaration)) {
    for (clang::Decl* inner : context->noload_decls()) annotate(*inner);
  }
}

class Annotator : public clang::ASTConsumer {
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) annotate(*declaration);
    return true;
  }
};

class AnnotateAction : public clang::PluginASTAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance&, llvm::StringRef) override {
    return std::make_unique<Annotator>();
  }
  bool ParseArgs(const clang::CompilerInstance&, const std::vector<std::string>&) override { return true; }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const clang::FrontendPluginRegistry::Add<AnnotateAction> kRegistration("heddle-annotate", "");

}  // namespace
}  // namespace heddle
