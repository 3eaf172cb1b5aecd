// Walks the declarations of one translation unit.

#include <algorithm>
#include <set>

#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/Mangle.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Tooling/Tooling.h"
#include "frontend/ast/clang_versions.h"
#include "frontend/clang_runner.h"
#include "project/ast/names.h"
#include "project/claims.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

bool is_nameable(const clang::Decl& declaration) {
  if (declaration.getAccess() == clang::AS_private || declaration.getAccess() == clang::AS_protected)
    return false;
  const clang::DeclContext* scope = declaration.getDeclContext();
  const auto* outer = llvm::dyn_cast<clang::CXXRecordDecl>(scope);
  return outer == nullptr
             ? !scope->isFunctionOrMethod()
             : !outer->isDependentContext() && !llvm::isa<clang::ClassTemplateSpecializationDecl>(outer) &&
                   is_nameable(*outer);
}

bool is_annotated(const clang::Decl& member) {
  return member.hasAttr<clang::GuardedByAttr>() || member.hasAttr<clang::PtGuardedByAttr>() ||
         member.hasAttr<clang::LocksExcludedAttr>();
}

std::string without_file(const std::string& key) { return key.substr(0, key.find('@')); }

class UnitReader {
 public:
  UnitReader(clang::ASTContext& ast, ProjectNames& names) : ast_(ast), names_(names), symbol_names_(ast) {}

  void add_members(const clang::DeclContext& scope) {
    for (const clang::Decl* member : scope.decls()) {
      // A block of `extern "C"` may be opened by a library's macro.
      if (!member->isImplicit() && (names_.is_own(*member) || llvm::isa<clang::LinkageSpecDecl>(member)))
        add(member);
    }
  }

  void move_to(UnitFacts& unit) {
    for (auto& [key, facts] : functions_) unit.functions.push_back(std::move(facts));
    for (auto& [key, facts] : classes_) unit.classes.push_back(std::move(facts));
    unit.symbols.assign(symbols_.begin(), symbols_.end());
  }

 private:
  void add(const clang::Decl* declaration) {
    if (declaration == nullptr || declaration->isInvalidDecl()) return;
    if (const auto* as_friend = llvm::dyn_cast<clang::FriendDecl>(declaration)) {
      if (llvm::isa_and_nonnull<clang::FunctionDecl>(as_friend->getFriendDecl()))
        add(as_friend->getFriendDecl());
    } else if (const auto* pattern = llvm::dyn_cast<clang::ClassTemplateDecl>(declaration)) {
      add(pattern->getTemplatedDecl());
      if (!pattern->isThisDeclarationADefinition()) return;
      for (const clang::ClassTemplateSpecializationDecl* instance : pattern->specializations())
        add_instance(*instance);
    } else if (const auto* generic = llvm::dyn_cast<clang::FunctionTemplateDecl>(declaration)) {
      add(generic->getTemplatedDecl());
      for (const clang::FunctionDecl* instance : generic->specializations()) add_symbols(*instance);
    } else if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration)) {
      add_function(*function);
    } else if (const auto* record = llvm::dyn_cast<clang::RecordDecl>(declaration)) {
      if (record->isThisDeclarationADefinition()) add_class(*record);
    } else if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration)) {
      if (!variable->isTemplated() &&
          variable->isThisDeclarationADefinition() != clang::VarDecl::DeclarationOnly &&
          ast_.GetGVALinkageForVariable(variable) >= clang::GVA_StrongExternal)
        symbols_.insert(symbol_names_.getName(variable));
    } else if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration)) {
      add_members(*llvm::cast<clang::DeclContext>(declaration));
    }
  }

  void add_symbols(const clang::FunctionDecl& function) {
    if (!function.doesThisDeclarationHaveABody() || function.isTemplated() || function.isInvalidDecl() ||
        ast_.GetGVALinkageForFunction(&function) < clang::GVA_StrongExternal)
      return;
    const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
    if (method == nullptr) {
      symbols_.insert(symbol_names_.getName(&function));
      return;
    }
    symbols_.insert(symbol_names_.getName(method));
    for (std::string& symbol : symbol_names_.getAllManglings(method)) symbols_.insert(std::move(symbol));
    if (!method->isVirtual()) return;
    std::string type;
    llvm::raw_string_ostream out(type);
    mangler_->mangleCXXRTTI(type_of_record(*method->getParent()), out);
    for (const char* table : {"_ZTI", "_ZTV", "_ZTT"}) symbols_.insert(table + type.substr(4));
  }

  std::string made_by(const clang::FunctionDecl& function) {
    std::vector<clang::QualType> places = {function.getReturnType()};
    if (!function.param_empty()) places.push_back(function.parameters().back()->getType()->getPointeeType());
    for (clang::QualType type : places) {
      if (type.isNull()) continue;
      const auto* smart = llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(class_of(type));
      const bool wraps = smart != nullptr && smart->getTemplateArgs().size() > 0 &&
                         smart->getTemplateArgs()[0].getKind() == clang::TemplateArgument::Type;
      const clang::NamedDecl* made =
          wraps ? class_of(smart->getTemplateArgs()[0].getAsType()) : names_.handle_of(type);
      if (made != nullptr && names_.is_own(*made)) return names_.key_of(*made);
    }
    return "";
  }

  // The struct that a free function takes first.
  std::string add_handle(const clang::FunctionDecl& function) {
    const auto* const first = llvm::find_if(function.parameters(), [](const clang::ParmVarDecl* parameter) {
      return refers_to_object(parameter->getType());
    });
    const clang::NamedDecl* handle =
        first == function.param_end() ? nullptr : names_.handle_of((*first)->getType());
    if (handle == nullptr) return "";
    ClassFacts facts;
    facts.key = names_.key_of(*handle);
    const auto* alias = (*first)->getType()->getAs<clang::TypedefType>();
    if (alias == nullptr) alias = (*first)->getType()->getPointeeType()->getAs<clang::TypedefType>();
    const auto* record = llvm::dyn_cast<clang::CXXRecordDecl>(handle);
    const bool is_struct = !llvm::isa<clang::TemplateDecl, clang::ClassTemplateSpecializationDecl>(handle) &&
                           (record == nullptr || !record->hasDefinition() || record->isCLike());
    if (is_struct && !is_source(names_.file_of(function)))
      facts.spelling = without_file(alias != nullptr ? names_.key_of(*alias->getDecl()) : facts.key);
    merge_facts(classes_[facts.key], facts);
    return facts.key;
  }

  // Also behind pointers and in containers.
  void add_incomplete(clang::QualType type, const clang::FunctionDecl& function, FunctionFacts& facts) {
    const clang::QualType pointee = type->getPointeeType();
    const auto* record =
        llvm::dyn_cast_or_null<clang::RecordDecl>(class_of(pointee.isNull() ? type : pointee));
    if (record == nullptr) return;
    const clang::RecordDecl* definition = record->getDefinition();
    if (const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(record)) {
      const llvm::ArrayRef<clang::TemplateArgument> arguments = instance->getTemplateArgs().asArray();
      if (!arguments.empty() && arguments.front().getKind() == clang::TemplateArgument::Type)
        add_incomplete(arguments.front().getAsType(), function, facts);
    } else if (names_.is_own(*record) &&
               (definition == nullptr || ast_.getSourceManager().isBeforeInTranslationUnit(
                                             function.getLocation(), definition->getLocation()))) {
      facts.incomplete_parameters.push_back(names_.key_of(*record));
    }
  }

  void add_function(const clang::FunctionDecl& function) {
    if (function.isDeleted() || llvm::isa<clang::CXXDeductionGuideDecl>(function)) return;
    const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
    FunctionFacts facts;
    facts.key = names_.key_of(function);
    facts.name = plain_name(function);
    facts.is_member = method != nullptr;
    facts.is_static = method != nullptr && method->isStatic();
    facts.is_constructor = llvm::isa<clang::CXXConstructorDecl>(function);
    facts.is_destructor = llvm::isa<clang::CXXDestructorDecl>(function);
    if (method == nullptr) {
      facts.owner = add_handle(*function.getFirstDecl());
      facts.header = names_.file_of(*function.getFirstDecl());
    } else {
      facts.owner = names_.key_of(*method->getParent());
      for (const clang::CXXMethodDecl* other : method->overridden_methods())
        facts.overrides.push_back(names_.key_of(*other));
    }
    for (const clang::ParmVarDecl* parameter : function.parameters()) {
      if (function.isFirstDecl()) add_incomplete(parameter->getType(), function, facts);
    }
    if (method == nullptr || facts.is_static) facts.makes = made_by(function);
    if (function.doesThisDeclarationHaveABody()) {
      const clang::FunctionDecl* pattern = function.getTemplateInstantiationPattern();
      facts.bodies = {names_.range_of(pattern != nullptr ? *pattern : function)};
      read_body(function, names_, facts);
      add_symbols(function);
      for (const clang::Decl* local : function.decls()) {
        if (llvm::isa<clang::CXXRecordDecl>(local)) add(local);
      }
    }
    merge_facts(functions_[facts.key], facts);
  }

  Claim claim_of(const clang::RecordDecl& record) {
    const clang::SourceManager& sources = ast_.getSourceManager();
    const clang::TemplateDecl* pattern = record.getDescribedTemplate();
    const auto [file, offset] =
        sources.getDecomposedExpansionLoc(pattern != nullptr ? pattern->getBeginLoc() : record.getBeginLoc());
    const auto [last_file, end] = sources.getDecomposedExpansionLoc(record.getEndLoc());
    const llvm::StringRef text = sources.getBufferData(file);
    const Claim claim =
        claim_in_source(text.take_front(offset), file == last_file ? text.slice(offset, end) : "");
    const bool annotated =
        llvm::any_of(record.decls(), [](const clang::Decl* member) { return is_annotated(*member); });
    return claim == Claim::None && annotated ? Claim::Annotated : claim;
  }

  void add_class(const clang::RecordDecl& record) {
    const auto* cxx = llvm::dyn_cast<clang::CXXRecordDecl>(&record);
    if (plain_name(record).empty() || (cxx != nullptr && cxx->isLambda())) return;
    ClassFacts facts;
    facts.key = names_.key_of(record);
    facts.file = names_.file_of(record);
    const bool is_instance = cxx != nullptr && cxx->getTemplateInstantiationPattern() != nullptr;
    if (!is_instance) facts.claim = claim_of(record);
    if (cxx != nullptr) {
      facts.is_template = cxx->getDescribedClassTemplate() != nullptr ||
                          llvm::isa<clang::ClassTemplateSpecializationDecl>(cxx);
      facts.is_abstract = cxx->isAbstract();
      add_methods(*cxx, facts);
      const clang::TemplateDecl* pattern = cxx->getDescribedClassTemplate();
      if (facts.has_methods && !is_instance && is_nameable(record) &&
          (pattern == nullptr || is_nameable(*pattern)))
        facts.spelling = without_file(facts.key);
    }
    merge_facts(classes_[facts.key], facts);
    add_members(record);
  }

  void add_methods(const clang::CXXRecordDecl& record, ClassFacts& facts) {
    for (const clang::CXXBaseSpecifier& base : record.bases()) {
      const clang::NamedDecl* named = class_of(base.getType());
      if (named == nullptr || !names_.is_own(*named)) continue;
      facts.has_methods = true;
      if (base.getAccessSpecifier() == clang::AS_public) facts.bases.push_back(names_.key_of(*named));
    }
    for (const clang::Decl* member : record.decls()) {
      const clang::FunctionDecl* method = member->getAsFunction();
      if (method == nullptr || member->isImplicit() || method->isDeleted()) continue;
      facts.has_methods = true;
      if (llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(method)) continue;
      if (member->getAccess() == clang::AS_public && method->getOverloadedOperator() != clang::OO_Equal)
        facts.methods.push_back(names_.key_of(*method));
    }
  }

  // False if a harness could not name it.
  bool add_argument(const clang::TemplateArgument& argument, Instantiation& found) {
    if (argument.getKind() == clang::TemplateArgument::Pack)
      return llvm::all_of(argument.pack_elements(),
                          [&](const auto& one) { return add_argument(one, found); });
    if (argument.getKind() != clang::TemplateArgument::Type) return !argument.isDependent();
    clang::QualType type = argument.getAsType();
    while (!type->getPointeeType().isNull()) type = type->getPointeeType();
    if (const auto* function = type->getAs<clang::FunctionProtoType>()) {
      return add_argument(function->getReturnType(), found) &&
             llvm::all_of(function->param_types(),
                          [&](clang::QualType one) { return add_argument(one, found); });
    }
    const clang::TagDecl* tag = type->getBaseElementTypeUnsafe()->getAsTagDecl();
    if (tag == nullptr) return !type->isDependentType();
    if (plain_name(*tag).empty() || !is_nameable(*tag) || tag->isInAnonymousNamespace()) return false;
    if (names_.is_own(*tag)) {
      if (is_source(names_.file_of(*tag))) return false;
      found.headers.push_back(names_.file_of(*tag));
      found.classes.push_back(names_.key_of(*tag));
    } else if (library_effects(plain_name(*tag), "lock") == kLocks) {
      ++found.locks;
    }
    const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(tag);
    return instance == nullptr || llvm::all_of(instance->getTemplateArgs().asArray(),
                                               [&](const auto& one) { return add_argument(one, found); });
  }

  void add_instance(const clang::ClassTemplateSpecializationDecl& instance) {
    if (instance.isInvalidDecl() || instance.isDependentContext()) return;
    // Its bodies name the functions that the pattern's leave open.
    if (instance.isThisDeclarationADefinition() && !instance.isExplicitSpecialization()) add_class(instance);
    Instantiation found;
    if (!llvm::all_of(instance.getTemplateArgs().asArray(),
                      [&](const auto& one) { return add_argument(one, found); }))
      return;
    clang::PrintingPolicy policy = ast_.getPrintingPolicy();
    policy.SuppressTagKeyword = policy.SuppressUnwrittenScope = true;
    found.spelling = type_of_record(instance).getAsString(policy);
    ClassFacts facts;
    facts.key = names_.key_of(instance);
    facts.instantiations = {std::move(found)};
    merge_facts(classes_[facts.key], facts);
  }

  clang::ASTContext& ast_;
  ProjectNames& names_;
  clang::ASTNameGenerator symbol_names_;
  std::unique_ptr<clang::MangleContext> mangler_{ast_.createMangleContext()};
  std::map<std::string, FunctionFacts> functions_;
  std::map<std::string, ClassFacts> classes_;
  std::set<std::string> symbols_;
};

class FactsConsumer : public clang::ASTConsumer {
 public:
  FactsConsumer(const clang::SourceManager& sources, const std::string& root, UnitFacts& unit)
      : names_(sources, root), unit_(unit) {}

  // Most of the time would go into instantiating the standard library.
  bool shouldSkipFunctionBody(clang::Decl* function) override { return !names_.is_own(*function); }

  void HandleTranslationUnit(clang::ASTContext& ast) override {
    UnitReader reader(ast, names_);
    reader.add_members(*ast.getTranslationUnitDecl());
    reader.move_to(unit_);
  }

 private:
  ProjectNames names_;
  UnitFacts& unit_;
};

class FactsAction : public clang::ASTFrontendAction {
 public:
  FactsAction(const std::string& root, UnitFacts& unit) : root_(root), unit_(unit) {}

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    compiler.getFrontendOpts().SkipFunctionBodies = true;
    return std::make_unique<FactsConsumer>(compiler.getSourceManager(), root_, unit_);
  }

 private:
  const std::string& root_;
  UnitFacts& unit_;
};

}  // namespace

UnitFacts read_facts(std::vector<std::string> command, const std::string& root, Lookups& lookups) {
  // Without carets Clang also leaves out its count of errors, which it would print itself.
  command.insert(command.end(), {"-fsyntax-only", "-fno-caret-diagnostics", "-fno-spell-checking"});
  UnitFacts unit;
  std::string diagnostics;
  llvm::raw_string_ostream stream(diagnostics);
  clang::TextDiagnosticPrinter printer(stream, default_diagnostic_options());
  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(),
                                                                   recording_file_system(lookups));
  clang::tooling::ToolInvocation invocation(std::move(command), std::make_unique<FactsAction>(root, unit),
                                            files.get());
  invocation.setDiagnosticConsumer(&printer);
  invocation.run();
  unit.error = std::move(diagnostics);
  for (const std::string& file : lookups.read) {
    if (std::string path = absolute_path(file); path.starts_with(root)) unit.files.push_back(std::move(path));
  }
  return unit;
}

}  // namespace heddle
