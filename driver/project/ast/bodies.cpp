// What a function's body does, and to whose state. As in RacerD (Blackshear and others, 2018), an access is
// named by the root of its path; unlike there, the order of statements plays no part.

#include <algorithm>
#include <set>

#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "config/rules.h"
#include "project/ast/names.h"
#include "support/text.h"

namespace heddle {
namespace {

bool mentions_this(const clang::Stmt* code) {
  return code != nullptr &&
         (llvm::isa<clang::CXXThisExpr>(code) || llvm::any_of(code->children(), mentions_this));
}

// Through arrays and containers: `std::vector<std::thread>`.
bool holds_threads(clang::QualType type) {
  const clang::NamedDecl* record = class_of(clang::QualType(type->getBaseElementTypeUnsafe(), 0));
  if (record == nullptr) return false;
  if (record->isInStdNamespace() && library_effects(plain_name(*record), "") == kThreads) return true;
  const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(record);
  return instance != nullptr && record->isInStdNamespace() && instance->getTemplateArgs().size() > 0 &&
         instance->getTemplateArgs()[0].getKind() == clang::TemplateArgument::Type &&
         holds_threads(instance->getTemplateArgs()[0].getAsType());
}

// The class that `->` leads to, where that depends on a template parameter.
const clang::NamedDecl* class_behind(clang::QualType type) {
  if (!type->getPointeeType().isNull()) return class_of(type->getPointeeType());
  const auto* smart = type.getCanonicalType()->getAs<clang::TemplateSpecializationType>();
  if (smart == nullptr || smart->template_arguments().empty()) return nullptr;
  const clang::TemplateArgument& first = smart->template_arguments().front();
  return first.getKind() == clang::TemplateArgument::Type ? class_of(first.getAsType()) : nullptr;
}

class BodyReader {
 public:
  BodyReader(const clang::FunctionDecl& function, ProjectNames& names, FunctionFacts& facts)
      : ast_(function.getASTContext()), names_(names), facts_(facts) {
    const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
    const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&function);
    // A guard's constructor is given the lock.
    if (method == nullptr || method->isStatic() || constructor != nullptr) {
      const auto* const first = llvm::find_if(function.parameters(), [](const clang::ParmVarDecl* parameter) {
        return refers_to_object(parameter->getType());
      });
      if (first != function.param_end()) roots_[*first] = Root::Self;
    }
    if (constructor != nullptr) {
      for (const clang::CXXCtorInitializer* initialiser : constructor->inits()) visit(initialiser->getInit());
    }
    visit(function.getBody());
    facts.calls.assign(calls_.begin(), calls_.end());
  }

 private:
  using Arguments = llvm::ArrayRef<const clang::Expr*>;

  static const clang::Expr* receiver_of(const clang::CallExpr& call) {
    if (const auto* member = llvm::dyn_cast<clang::CXXMemberCallExpr>(&call))
      return member->getImplicitObjectArgument();
    return llvm::isa<clang::CXXOperatorCallExpr>(call) && call.getNumArgs() > 0 ? call.getArg(0) : nullptr;
  }

  Root root_of_variable(const clang::ValueDecl& declaration) const {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration);
    if (variable != nullptr && variable->hasGlobalStorage())
      return variable->getTLSKind() == clang::VarDecl::TLS_None ? Root::Global : Root::Other;
    const auto known = roots_.find(&declaration);
    return known == roots_.end() ? Root::Other : known->second;
  }

  Root root_of_call(const clang::CallExpr& call) const {
    if (const clang::Expr* receiver = receiver_of(call)) return root_of(receiver);
    const clang::Expr* callee = call.getCallee()->IgnoreParenImpCasts();
    if (llvm::isa<clang::CXXDependentScopeMemberExpr, clang::UnresolvedMemberExpr, clang::MemberExpr>(callee))
      return root_of(callee);
    // As `instance()` does.
    if (call.getNumArgs() == 0) return Root::Global;
    return first_root({call.getArgs(), call.getNumArgs()});
  }

  Root root_of(const clang::Expr* code) const {
    if (code == nullptr) return Root::Other;
    code = code->IgnoreUnlessSpelledInSource()->IgnoreParenCasts();
    if (llvm::isa<clang::CXXThisExpr>(code)) return Root::Self;
    if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(code))
      return root_of_variable(*name->getDecl());
    if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(code))
      return llvm::isa<clang::VarDecl>(member->getMemberDecl()) ? Root::Global : root_of(member->getBase());
    if (const auto* member = llvm::dyn_cast<clang::CXXDependentScopeMemberExpr>(code))
      return member->isImplicitAccess() ? Root::Self : root_of(member->getBase());
    if (const auto* member = llvm::dyn_cast<clang::UnresolvedMemberExpr>(code))
      return member->isImplicitAccess() ? Root::Self : root_of(member->getBase());
    // A member of a base that depends on a template parameter.
    if (llvm::isa<clang::DependentScopeDeclRefExpr>(code))
      return facts_.is_static ? Root::Global : Root::Self;
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(code)) return root_of_call(*call);
    if (llvm::isa<clang::UnaryOperator, clang::ArraySubscriptExpr, clang::BinaryOperator,
                  clang::ParenListExpr, clang::InitListExpr, clang::ConditionalOperator>(code)) {
      for (const clang::Stmt* child : code->children()) {
        const Root root = root_of(llvm::dyn_cast_or_null<clang::Expr>(child));
        if (root != Root::Other || llvm::isa<clang::ArraySubscriptExpr>(code)) return root;
      }
    }
    return Root::Other;
  }

  Root first_root(Arguments arguments) const {
    for (const clang::Expr* argument : arguments) {
      if (const Root root = root_of(argument); root != Root::Other) return root;
    }
    return Root::Other;
  }

  // Of the argument that is the callee's `Self`.
  Root root_of_object(const clang::FunctionDecl& callee, Arguments arguments) const {
    for (const auto& [parameter, argument] : llvm::zip(callee.parameters(), arguments)) {
      if (refers_to_object(parameter->getType())) return root_of(argument);
    }
    return Root::Other;
  }

  void add_call(std::string callee, Root target, bool is_virtual = false) {
    calls_.insert({std::move(callee), target, is_virtual, lambda_depth_ > 0});
  }

  void add_library_call(const std::string& owner, const std::string& name, Root target, Arguments arguments) {
    const EffectSet effects = library_effects(owner, name);
    if (effects != 0 && target == Root::Other) target = first_root(arguments);
    if (effects == kThreads) {
      facts_.starts_threads = true;
      if (llvm::any_of(arguments, mentions_this)) target = Root::Self;
    }
    facts_.effects.add(target, effects);
    if (effects == 0 && fits(owner.empty() ? Rule::LibraryFills : Rule::LibraryChanges, name))
      facts_.effects.add(target, kWrites);
  }

  void add_member_call(const clang::NamedDecl& owner, const std::string& name, Root target,
                       Arguments arguments) {
    if (!names_.is_own(owner)) return add_library_call(plain_name(owner), name, target, arguments);
    const std::string key = names_.key_of(owner);
    const size_t file = std::min(key.find('@'), key.size());
    add_call(concat(key.substr(0, file), "::", name, key.substr(file)), target, true);
  }

  void visit_resolved_call(const clang::CallExpr& call, const clang::FunctionDecl& callee,
                           Arguments arguments) {
    const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&callee);
    const bool has_receiver = method != nullptr && !method->isStatic();
    const Root target = has_receiver ? root_of_call(call) : root_of_object(callee, arguments);
    if (method != nullptr && (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator() ||
                              (!names_.is_own(callee) && method->getOverloadedOperator() == clang::OO_Equal)))
      add_write(receiver_of(call));
    if (names_.is_own(callee) && callee.getBuiltinID() == 0 && !callee.isImplicit())
      return add_call(names_.key_of(callee), target, method != nullptr && method->isVirtual());
    const Root of_first = arguments.empty() || has_receiver ? target : root_of(arguments.front());
    add_library_call(method != nullptr ? plain_name(*method->getParent()) : "", plain_name(callee), of_first,
                     arguments);
  }

  void visit_dependent_call(const clang::CXXDependentScopeMemberExpr& member, Arguments arguments) {
    const clang::QualType base = member.getBaseType();
    const clang::NamedDecl* owner = base.isNull()      ? nullptr
                                    : member.isArrow() ? class_behind(base)
                                                       : class_of(base);
    const std::string name = member.getMember().getAsString();
    if (owner != nullptr) return add_member_call(*owner, name, root_of(&member), arguments);
    // Of a template parameter, only the names that the standard's requirements give are known.
    if (name == "lock" || name == "unlock" || name == "try_lock" || name == "lock_shared")
      facts_.effects.add(root_of(&member), library_effects("mutex", name));
    if (name.starts_with("compare_exchange") || name.starts_with("fetch_") ||
        llvm::any_of(arguments, is_order))
      facts_.effects.add(root_of(&member), kAtomics);
  }

  static bool is_order(const clang::Expr* argument) {
    const clang::TagDecl* tag = argument->getType().isNull() ? nullptr : argument->getType()->getAsTagDecl();
    return tag != nullptr && plain_name(*tag) == "memory_order";
  }

  void visit_call(const clang::CallExpr& call) {
    const Arguments arguments(call.getArgs(), call.getNumArgs());
    const clang::Expr* callee = call.getCallee()->IgnoreParenImpCasts();
    called_.insert(callee);
    if (const clang::FunctionDecl* function = call.getDirectCallee()) {
      if (llvm::isa<clang::MemberExpr>(callee) && receiver_of(call) == nullptr && names_.is_own(*function))
        return add_call(names_.key_of(*function), root_of(callee), true);
      visit_resolved_call(call, *function, arguments);
    } else if (const auto* member = llvm::dyn_cast<clang::CXXDependentScopeMemberExpr>(callee)) {
      visit_dependent_call(*member, arguments);
    } else if (const auto* overloads = llvm::dyn_cast<clang::OverloadExpr>(callee)) {
      const Root target =
          llvm::isa<clang::UnresolvedMemberExpr>(callee) ? root_of(callee) : first_root(arguments);
      for (const clang::NamedDecl* overload : overloads->decls()) {
        const clang::NamedDecl& named = *overload->getUnderlyingDecl();
        const auto* owner = llvm::dyn_cast<clang::CXXRecordDecl>(named.getDeclContext());
        if (names_.is_own(named)) {
          add_call(names_.key_of(named), target, true);
        } else {
          add_library_call(owner == nullptr ? "" : plain_name(*owner), plain_name(named), target, arguments);
        }
      }
    }
  }

  void visit_local(const clang::VarDecl& local) {
    const clang::Expr* value = local.getInit();
    if (value == nullptr || local.hasGlobalStorage()) return;
    const clang::QualType type = local.getType();
    const auto* construction = llvm::dyn_cast<clang::CXXConstructExpr>(value->IgnoreImplicit());
    const Root target = construction == nullptr
                            ? root_of(value)
                            : first_root({construction->getArgs(), construction->getNumArgs()});
    const clang::NamedDecl* record = type->isReferenceType() ? nullptr : class_of(type);
    if (record == nullptr || plain_name(*record).ends_with("ptr") ||
        plain_name(*record).ends_with("iterator"))
      roots_[&local] = type->isArithmeticType() ? Root::Other : target;
    if (record != nullptr) {
      // A guard locks in its constructor and unlocks in its destructor.
      const std::string name = plain_name(*record);
      if (construction == nullptr && type->isDependentType()) add_member_call(*record, name, target, {});
      if (names_.is_own(*record)) add_member_call(*record, "~" + name, target, {});
    } else if (const auto* nested = type.getCanonicalType()->getAs<clang::DependentNameType>()) {
      if (fits(Rule::LibraryGuard, nested->getIdentifier()->getName()))
        facts_.effects.add(target, kLocks | kUnlocks);
    }
  }

  void visit_construction(const clang::CXXConstructExpr& construction) {
    const clang::CXXConstructorDecl& constructor = *construction.getConstructor();
    const Arguments arguments(construction.getArgs(), construction.getNumArgs());
    if (names_.is_own(constructor))
      return add_call(names_.key_of(constructor), root_of_object(constructor, arguments));
    const std::string name = plain_name(constructor);
    if (!arguments.empty() && library_effects(name, name) != 0)
      add_library_call(name, name, Root::Other, arguments);
  }

  // The project's own wrapper of one atomic is one too.
  bool is_atomic(clang::QualType type, int depth = 0) {
    const clang::NamedDecl* named = class_of(type);
    if (named == nullptr) return !type.isNull() && type->isAtomicType();
    if (!names_.is_own(*named)) return library_effects(plain_name(*named), "") == kAtomics;
    const auto* pattern = llvm::dyn_cast<clang::ClassTemplateDecl>(named);
    const auto* record =
        pattern != nullptr ? pattern->getTemplatedDecl() : llvm::dyn_cast<clang::CXXRecordDecl>(named);
    record = record == nullptr || depth > 1 ? nullptr : record->getDefinition();
    return record != nullptr && llvm::hasSingleElement(record->fields()) && !record->methods().empty() &&
           is_atomic(record->field_begin()->getType(), depth + 1);
  }

  void add_write(const clang::Expr* place) {
    if (place == nullptr || is_atomic(place->getType())) return;
    const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(place->IgnoreParenImpCasts());
    const bool is_own_variable =
        name != nullptr && roots_.contains(name->getDecl()) && !name->getDecl()->getType()->isReferenceType();
    if (!is_own_variable) facts_.effects.add(root_of(place), kWrites);
  }

  void visit_assignment(const clang::BinaryOperator& assignment) {
    add_write(assignment.getLHS());
    const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(assignment.getLHS()->IgnoreParens());
    if (name != nullptr && name->getType()->isPointerType() && root_of(name) == Root::Other)
      roots_[name->getDecl()] = root_of(assignment.getRHS());
  }

  void visit_name(const clang::Expr& use, const clang::ValueDecl& named) {
    if (llvm::isa<clang::FunctionDecl>(named)) {
      if (!called_.contains(&use) && names_.is_own(named))
        calls_.insert({names_.key_of(named), facts_.is_member ? Root::Self : Root::Other, true, true});
    } else if (is_atomic(use.getType())) {
      facts_.effects.add(root_of(&use), kAtomics);
    } else if (!use.getType().isNull() && holds_threads(use.getType())) {
      facts_.starts_threads = true;
      facts_.effects.add(root_of(&use), kThreads);
    }
  }

  void visit_assembly(const clang::GCCAsmStmt& assembly) {
    if (!fits(Rule::AtomicAssembly, assembly.generateAsmString(ast_))) return;
    for (const clang::Stmt* operand : assembly.children())
      facts_.effects.add(root_of(llvm::dyn_cast_or_null<clang::Expr>(operand)), kAtomics);
  }

  void visit(const clang::Stmt* code) {
    if (code == nullptr) return;
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(code)) {
      visit_call(*call);
    } else if (const auto* construction = llvm::dyn_cast<clang::CXXConstructExpr>(code)) {
      visit_construction(*construction);
    } else if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(code)) {
      for (const clang::Decl* declaration : declarations->decls()) {
        if (const auto* local = llvm::dyn_cast<clang::VarDecl>(declaration)) visit_local(*local);
      }
    } else if (const auto* atomic = llvm::dyn_cast<clang::AtomicExpr>(code)) {
      facts_.effects.add(root_of(atomic->getPtr()), kAtomics);
    } else if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(code)) {
      if (binary->isAssignmentOp()) visit_assignment(*binary);
    } else if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(code)) {
      if (unary->isIncrementDecrementOp()) add_write(unary->getSubExpr());
    } else if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(code)) {
      visit_name(*name, *name->getDecl());
    } else if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(code)) {
      visit_name(*member, *member->getMemberDecl());
    } else if (const auto* assembly = llvm::dyn_cast<clang::GCCAsmStmt>(code)) {
      visit_assembly(*assembly);
    }
    const int depth = llvm::isa<clang::LambdaExpr>(code) ? 1 : 0;
    lambda_depth_ += depth;
    for (const clang::Stmt* child : code->children()) visit(child);
    lambda_depth_ -= depth;
  }

  const clang::ASTContext& ast_;
  ProjectNames& names_;
  FunctionFacts& facts_;
  std::map<const clang::ValueDecl*, Root> roots_;  // Of parameters and locals.
  std::set<const clang::Expr*> called_;
  std::set<CallFacts> calls_;
  int lambda_depth_ = 0;
};

}  // namespace

void read_body(const clang::FunctionDecl& function, ProjectNames& names, FunctionFacts& facts) {
  const BodyReader reader(function, names, facts);
}

}  // namespace heddle
