#include "frontend/definitions.h"

#include <set>

#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/ASTUnit.h"
#include "clang/Tooling/Tooling.h"
#include "compiler/flags.h"
#include "compiler/installation.h"
#include "frontend/clang_runner.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

// Clang prints a declaration's current name wherever it is used.
void rename_declaration(clang::NamedDecl& declaration, const std::string& name) {
  declaration.setDeclName(&declaration.getASTContext().Idents.get(name));
}

void number_template_parameters(clang::TemplateParameterList* parameters) {
  for (unsigned index = 0; parameters != nullptr && index < parameters->size(); ++index)
    rename_declaration(*parameters->getParam(index), concat("T", parameters->getDepth(), "_", index));
}

class DefinitionPrinter {
 public:
  explicit DefinitionPrinter(const clang::ASTContext& ast) : policy_(ast.getPrintingPolicy()) {
    policy_.AnonymousTagLocations = false;
  }

  void describe(clang::FunctionDecl& function, Definition& definition) {
    for (clang::ParmVarDecl* parameter : function.parameters()) add_local(*parameter);
    definition.parameters = stable_hash(text_);
    if (!function.doesThisDeclarationHaveABody()) return;
    if (const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&function)) {
      for (const clang::CXXCtorInitializer* initialiser : constructor->inits()) {
        if (initialiser->isWritten()) add_code(initialiser->getInit());
      }
    }
    add_code(function.getBody());
    definition.hash = stable_hash(text_);
    definition.callees.assign(callees_.begin(), callees_.end());
  }

 private:
  void add_code(clang::Stmt* code) {
    visit(code);
    print(code);
  }

  void print(const clang::Stmt* code) {
    llvm::raw_string_ostream out(text_);
    if (code != nullptr) code->printPretty(out, nullptr, policy_);
  }

  void add_type(clang::QualType type) { text_ += type.getCanonicalType().getAsString(policy_) + ';'; }

  void add_local(clang::VarDecl& local) {
    rename_declaration(local, concat("local", locals_++));
    add_type(local.getType());
    // A lock guard does its work in its constructor and its destructor.
    const clang::NamedDecl* record = local.getType()->getAsCXXRecordDecl();
    if (const auto* dependent = local.getType()->getAs<clang::TemplateSpecializationType>())
      record = dependent->getTemplateName().getAsTemplateDecl();
    if (record == nullptr) return;
    const std::string name = record->getNameAsString();
    callees_.insert({concat(name, "::", name), concat(name, "::~", name)});
  }

  void add_named(const clang::ValueDecl& named) {
    if (llvm::isa<clang::FunctionDecl>(named)) {
      callees_.insert(named.getQualifiedNameAsString());
      return;
    }
    add_type(named.getType());
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(&named);
    if (variable != nullptr && !variable->isLocalVarDeclOrParm()) print(variable->getAnyInitializer());
  }

  void visit(clang::Stmt* code) {
    if (code == nullptr) return;
    if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(code)) {
      for (clang::Decl* declaration : declarations->decls()) {
        if (auto* local = llvm::dyn_cast<clang::VarDecl>(declaration)) add_local(*local);
      }
    } else if (const auto* lambda = llvm::dyn_cast<clang::LambdaExpr>(code)) {
      for (clang::ParmVarDecl* parameter : lambda->getCallOperator()->parameters()) add_local(*parameter);
    } else if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(code)) {
      add_named(*reference->getDecl());
    } else if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(code)) {
      add_named(*member->getMemberDecl());
    } else if (const auto* construction = llvm::dyn_cast<clang::CXXConstructExpr>(code)) {
      add_named(*construction->getConstructor());
    } else if (const auto* overloads = llvm::dyn_cast<clang::OverloadExpr>(code)) {
      for (const clang::NamedDecl* overload : overloads->decls())
        callees_.insert(overload->getUnderlyingDecl()->getQualifiedNameAsString());
    } else if (const auto* dependent = llvm::dyn_cast<clang::CXXDependentScopeMemberExpr>(code)) {
      callees_.insert(dependent->getMember().getAsString());
    } else if (const auto* scoped = llvm::dyn_cast<clang::DependentScopeDeclRefExpr>(code)) {
      callees_.insert(scoped->getDeclName().getAsString());
    }
    for (clang::Stmt* child : code->children()) visit(child);
  }

  clang::PrintingPolicy policy_;
  std::string text_;
  std::set<std::string> callees_;
  uint32_t locals_ = 0;
};

bool is_private_member(const clang::Decl& declaration) {
  const auto* owner = llvm::dyn_cast<clang::CXXRecordDecl>(declaration.getDeclContext());
  return owner != nullptr && (declaration.getAccess() == clang::AS_private || is_private_member(*owner));
}

class DefinitionFinder {
 public:
  DefinitionFinder(const clang::SourceManager& sources, const std::string& own_folder, Definitions& found)
      : sources_(sources), own_folder_(own_folder + "/"), found_(found) {}

  void add_members(const clang::DeclContext& scope) {
    for (clang::Decl* member : scope.decls()) {
      const clang::SourceLocation place = sources_.getExpansionLoc(member->getLocation());
      if (member->isImplicit() || place.isInvalid()) continue;
      if (!sources_.isInSystemHeader(place) || sources_.getFilename(place).starts_with(own_folder_))
        add(member);
    }
  }

 private:
  void add(clang::Decl* declaration) {
    if (declaration == nullptr) return;
    if (const auto* as_friend = llvm::dyn_cast<clang::FriendDecl>(declaration)) {
      add(as_friend->getFriendDecl());
    } else if (const auto* as_template = llvm::dyn_cast<clang::TemplateDecl>(declaration)) {
      number_template_parameters(as_template->getTemplateParameters());
      add(as_template->getTemplatedDecl());
    } else if (auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration)) {
      add_function(*function);
    } else if (const auto* record = llvm::dyn_cast<clang::CXXRecordDecl>(declaration)) {
      if (const auto* partial = llvm::dyn_cast<clang::ClassTemplatePartialSpecializationDecl>(record))
        number_template_parameters(partial->getTemplateParameters());
      if (!clang::isTemplateInstantiation(record->getTemplateSpecializationKind())) add_members(*record);
    } else if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration)) {
      add_members(*llvm::cast<clang::DeclContext>(declaration));
    }
  }

  void add_function(clang::FunctionDecl& function) {
    const bool needs_no_body =
        function.isPureVirtual() || function.isDefaulted() || function.isDeleted() || function.hasBody();
    if (function.isDefaulted() || (needs_no_body && !function.doesThisDeclarationHaveABody())) return;
    for (unsigned list = 0; list < function.getNumTemplateParameterLists(); ++list)
      number_template_parameters(function.getTemplateParameterList(list));
    const clang::CharSourceRange range = sources_.getExpansionRange(function.getSourceRange());
    const clang::PresumedLoc begin = sources_.getPresumedLoc(range.getBegin());
    if (begin.isInvalid()) return;
    Definition& definition = found_.functions.emplace_back();
    definition.name = function.getQualifiedNameAsString();
    definition.source = {absolute_path(begin.getFilename()), begin.getLine(),
                         sources_.getPresumedLineNumber(range.getEnd())};
    definition.is_private = is_private_member(function);
    definition.is_constexpr = function.isConstexpr();
    DefinitionPrinter(function.getASTContext()).describe(function, definition);
  }

  const clang::SourceManager& sources_;
  std::string own_folder_;
  Definitions& found_;
};

}  // namespace

Definitions read_definitions(const std::string& source, const std::vector<std::string>& flags,
                             const std::string& own_folder) {
  const UserFlags user(flags);
  const Words arguments = preprocessor_flags() + user.for_source(source) +
                          Words{"-resource-dir=" + installation().clang_resource_dir.string(),
                                "-w",
                                "-Wno-everything",
                                "-Qunused-arguments",
                                "-D__LINE__=0",
                                "-D__FILE__=\"\""};
  const std::string text = read_file(source);
  clang::IgnoringDiagConsumer quiet;
  const std::unique_ptr<clang::ASTUnit> unit = clang::tooling::buildASTFromCodeWithArgs(
      text, arguments, source, installation().clang_cxx.string(),
      std::make_shared<clang::PCHContainerOperations>(),
      clang::tooling::getClangStripDependencyFileAdjuster(), {}, &quiet);
  Definitions found;
  found.has_errors = unit == nullptr || unit->getDiagnostics().hasErrorOccurred();
  if (unit == nullptr) return found;
  const clang::SourceManager& sources = unit->getSourceManager();
  DefinitionFinder(sources, own_folder, found).add_members(*unit->getASTContext().getTranslationUnitDecl());
  std::set<std::string> files;
  for (auto file = sources.fileinfo_begin(); file != sources.fileinfo_end(); ++file)
    files.insert(absolute_path(file->first.getName().str()));
  found.files.assign(files.begin(), files.end());
  return found;
}

}  // namespace heddle
