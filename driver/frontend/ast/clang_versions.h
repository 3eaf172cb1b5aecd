// The parts of Clang's interface that differ between version 19 and version 22.
#pragma once

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/DiagnosticOptions.h"
#include "clang/Sema/Sema.h"
#include "llvm/Config/llvm-config.h"

namespace heddle {

inline clang::QualType type_of_record(const clang::TypeDecl& record) {
  return record.getASTContext().getTypeDeclType(&record).getCanonicalType();
}

inline clang::QualType template_id_type(clang::Sema& sema, clang::TemplateName name,
                                        clang::SourceLocation location,
                                        clang::TemplateArgumentListInfo& arguments) {
#if LLVM_VERSION_MAJOR >= 22
  return sema.CheckTemplateIdType(clang::ElaboratedTypeKeyword::None, name, location, arguments, nullptr,
                                  false);
#else
  return sema.CheckTemplateIdType(name, location, arguments);
#endif
}

// Null if the qualifier is a namespace.
#if LLVM_VERSION_MAJOR >= 22
inline const clang::Type* qualifying_type(clang::NestedNameSpecifier qualifier) {
  return qualifier.getKind() == clang::NestedNameSpecifier::Kind::Type ? qualifier.getAsType() : nullptr;
}
#else
inline const clang::Type* qualifying_type(const clang::NestedNameSpecifier* qualifier) {
  return qualifier->getAsType();
}
#endif

#if LLVM_VERSION_MAJOR >= 21

inline clang::TemplateArgument expression_argument(clang::Expr* value) {
  return {value, /*IsCanonical=*/false};
}

inline bool trait_holds(const clang::TypeTraitExpr& trait) { return trait.getBoolValue(); }

inline clang::DiagnosticOptions& default_diagnostic_options() {
  static thread_local clang::DiagnosticOptions options;
  return options;
}

#else

inline clang::TemplateArgument expression_argument(clang::Expr* value) { return {value}; }

inline bool trait_holds(const clang::TypeTraitExpr& trait) { return trait.getValue(); }

// The printer that is given them owns them.
inline clang::DiagnosticOptions* default_diagnostic_options() { return new clang::DiagnosticOptions; }

#endif

}  // namespace heddle
