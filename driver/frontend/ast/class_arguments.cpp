// The arguments of a class template that is named without any: those that the project gives it, or else ones
// that suit the use that the template makes of each parameter.

#include <algorithm>

#include "clang/AST/ExprCXX.h"
#include "frontend/ast/clang_versions.h"
#include "frontend/ast/context.h"
#include "support/text.h"
#include "support/words.h"

namespace heddle {
namespace {

// A parameter with several uses takes the last of them in this list.
enum class ParameterUse : uint8_t {
  Value,
  Task,
  Consumer,
  Hash,
  Comparator,
  Equality,
  Container,
  Allocator,
  Clock,
  Lock,
  SharedLock
};

// The standard's names for the members that such a type must have, and for the parameters that take one.
constexpr std::tuple<ParameterUse, std::string_view, std::string_view> kRequirements[] = {
    {ParameterUse::SharedLock, "lock_shared try_lock_shared", ""},
    {ParameterUse::Lock, "unlock try_lock", "mutex"},
    {ParameterUse::Clock, "now time_point", "clock"},
    {ParameterUse::Allocator, "allocate deallocate", "alloc allocator"},
    {ParameterUse::Container, "push_back emplace_back pop_front pop_back", "sequence container"},
    {ParameterUse::Equality, "", "pred"},
    {ParameterUse::Comparator, "", "compare"},
    {ParameterUse::Hash, "", "hash"}};

class UseFinder {
 public:
  UseFinder(const clang::ClassTemplateDecl& pattern, unsigned index, int depth)
      : parameter_(*pattern.getTemplateParameters()->getParam(index)),
        level_(pattern.getTemplateParameters()->getDepth()),
        index_(index),
        depth_(depth) {
    if (const clang::CXXRecordDecl* record = pattern.getTemplatedDecl()->getDefinition()) visit(record);
  }

  ParameterUse use() const { return use_; }

 private:
  void note(ParameterUse use) { use_ = std::max(use_, use); }

  bool is_it(QualType type) const {
    const auto* open = type.isNull() ? nullptr : bare(type)->getAs<clang::TemplateTypeParmType>();
    return open != nullptr && open->getDepth() == level_ && open->getIndex() == index_;
  }

  void note_member(clang::DeclarationName name) {
    for (const auto& [use, members, parameters] : kRequirements) {
      if (std::ranges::count(split(members, ' '), name.getAsString()) > 0) note(use);
    }
  }

  void note_call(size_t arguments) {
    const llvm::StringRef name = parameter_.getName();
    // Two functions of one signature differ only in what they are called.
    if (arguments == 2) note(has_word(name, "eq equal*") ? ParameterUse::Equality : ParameterUse::Comparator);
    if (arguments == 1) note(has_word(name, "hash*") ? ParameterUse::Hash : ParameterUse::Consumer);
    if (arguments == 0) note(ParameterUse::Task);
  }

  void note_argument(const clang::ClassTemplateDecl& outer, unsigned place) {
    constexpr int kDeepest = 3;
    const clang::TemplateParameterList& parameters = *outer.getTemplateParameters();
    place = std::min(place, parameters.size() - 1);
    if (!outer.isInStdNamespace()) {
      if (depth_ < kDeepest) note(UseFinder(outer, place, depth_ + 1).use());
    } else if (outer.getName() == "shared_lock") {
      note(ParameterUse::SharedLock);
    } else {
      for (const auto& [use, members, names] : kRequirements) {
        if (!names.empty() && has_word(parameters.getParam(place)->getName(), names)) note(use);
      }
    }
  }

  void visit(QualType type) {
    if (type.isNull() || !type->isDependentType()) return;
    if (!type->getPointeeType().isNull()) return visit(type->getPointeeType());
    if (type->isArrayType()) return visit(type->getAsArrayTypeUnsafe()->getElementType());
    const auto* written = type.getCanonicalType()->getAs<clang::TemplateSpecializationType>();
    const auto* outer = written == nullptr ? nullptr
                                           : llvm::dyn_cast_or_null<clang::ClassTemplateDecl>(
                                                 written->getTemplateName().getAsTemplateDecl());
    if (outer == nullptr) return;
    for (unsigned place = 0; place < written->template_arguments().size(); ++place) {
      const clang::TemplateArgument& given = written->template_arguments()[place];
      for (const clang::TemplateArgument& argument :
           given.getKind() == clang::TemplateArgument::Pack ? given.pack_elements() : llvm::ArrayRef(given)) {
        if (argument.getKind() != clang::TemplateArgument::Type) continue;
        is_it(argument.getAsType()) ? note_argument(*outer, place) : visit(argument.getAsType());
      }
    }
  }

  void visit(const clang::Decl* declaration) {
    if (const clang::FunctionDecl* function = declaration->getAsFunction()) {
      visit(function->getBody());
    } else if (const auto* value = llvm::dyn_cast<clang::ValueDecl>(declaration)) {
      visit(value->getType());
      note_guard(*value);
    } else if (const auto* alias = llvm::dyn_cast<clang::TypedefNameDecl>(declaration)) {
      visit(alias->getUnderlyingType());
    } else if (const auto* record = llvm::dyn_cast<clang::CXXRecordDecl>(declaration);
               record != nullptr && record->isThisDeclarationADefinition()) {
      for (const clang::CXXBaseSpecifier& base : record->bases()) visit(base.getType());
      for (const clang::Decl* member : record->decls()) visit(member);
    }
  }

  // As in `std::lock_guard lock(mutex_)`.
  void note_guard(const clang::ValueDecl& value) {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(&value);
    const auto* deduced = value.getType()->getAs<clang::DeducedTemplateSpecializationType>();
    if (variable == nullptr || deduced == nullptr || !variable->hasInit()) return;
    const auto* outer =
        llvm::dyn_cast_or_null<clang::ClassTemplateDecl>(deduced->getTemplateName().getAsTemplateDecl());
    for (const clang::Stmt* child : variable->getInit()->children()) {
      const auto* argument = llvm::dyn_cast_or_null<clang::Expr>(child);
      if (outer != nullptr && argument != nullptr && is_it(argument->getType())) note_argument(*outer, 0);
    }
  }

  void visit(const clang::Stmt* statement) {
    if (statement == nullptr) return;
    if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement)) {
      for (const clang::Decl* declaration : declarations->decls()) visit(declaration);
    } else if (const auto* member = llvm::dyn_cast<clang::CXXDependentScopeMemberExpr>(statement)) {
      const QualType base = member->getBaseType();
      if (is_it(member->isArrow() ? base->getPointeeType() : base)) note_member(member->getMember());
    } else if (const auto* name = llvm::dyn_cast<clang::DependentScopeDeclRefExpr>(statement)) {
      if (is_it(QualType(qualifying_type(name->getQualifier()), 0))) note_member(name->getDeclName());
    } else if (const auto* call = llvm::dyn_cast<clang::CallExpr>(statement)) {
      if (is_it(call->getCallee()->getType())) note_call(call->getNumArgs());
    }
    for (const clang::Stmt* child : statement->children()) visit(child);
  }

  const clang::NamedDecl& parameter_;
  unsigned level_;
  unsigned index_;
  int depth_;
  ParameterUse use_ = ParameterUse::Value;
};

ParameterUse use_of(const clang::ClassTemplateDecl& pattern, unsigned index) {
  const ParameterUse use = UseFinder(pattern, index, 0).use();
  const llvm::StringRef name = pattern.getTemplateParameters()->getParam(index)->getName();
  return use == ParameterUse::Value && fits(Rule::MutexParameter, name) ? ParameterUse::Lock : use;
}

std::string type_for(ParameterUse use) {
  switch (use) {
    case ParameterUse::Value: return "int";
    case ParameterUse::Task: return "std::function<void()>";
    case ParameterUse::Consumer: return "std::function<void(int)>";
    case ParameterUse::Hash: return "std::hash<int>";
    case ParameterUse::Comparator: return "std::less<int>";
    case ParameterUse::Equality: return "std::equal_to<int>";
    case ParameterUse::Container: return "std::deque<int>";
    case ParameterUse::Allocator: return "std::allocator<int>";
    case ParameterUse::Clock: return "std::chrono::steady_clock";
    case ParameterUse::Lock: return "std::mutex";
    case ParameterUse::SharedLock: return "std::shared_mutex";
  }
  return "";
}

// As in `template <class R, class... A> class Signal<R(A...)>`.
bool takes_signature(const clang::ClassTemplateDecl& pattern, unsigned index) {
  llvm::SmallVector<clang::ClassTemplatePartialSpecializationDecl*> partials;
  pattern.getPartialSpecializations(partials);
  return std::ranges::any_of(partials, [&](const clang::ClassTemplatePartialSpecializationDecl* partial) {
    const clang::TemplateArgument& argument = partial->getTemplateArgs()[index];
    return argument.getKind() == clang::TemplateArgument::Type && argument.getAsType()->isFunctionType();
  });
}

std::optional<std::string> guess_arguments(const clang::ClassTemplateDecl& pattern, bool by_use) {
  const clang::TemplateParameterList& parameters = *pattern.getMostRecentDecl()->getTemplateParameters();
  std::vector<std::string> arguments;
  bool has_signature = false;
  const unsigned count =
      std::max(parameters.getMinRequiredArguments(), parameters.getParam(0)->isParameterPack() ? 1U : 0U);
  for (unsigned index = 0; index < count; ++index) {
    const clang::NamedDecl* parameter = parameters.getParam(index);
    if (llvm::isa<clang::TemplateTemplateParmDecl>(parameter)) {
      arguments.emplace_back("std::deque");
    } else if (const auto* value = llvm::dyn_cast<clang::NonTypeTemplateParmDecl>(parameter)) {
      arguments.emplace_back(value->getType()->isBooleanType() ? "true" : "2");
    } else if (takes_signature(pattern, index)) {
      has_signature = true;
      arguments.emplace_back("void(int)");
    } else {
      arguments.push_back(type_for(by_use ? use_of(pattern, index) : ParameterUse::Value));
    }
  }
  if (!has_signature && !pattern.getTemplatedDecl()->hasDefinition()) return std::nullopt;
  return concat("<", join(arguments, ", "), ">");
}

bool can_be_named(const clang::TemplateArgument& argument);

bool can_be_named(QualType type) {
  type = type.getCanonicalType();
  if (!type->getPointeeType().isNull()) return can_be_named(type->getPointeeType());
  if (const auto* function = type->getAs<clang::FunctionProtoType>()) {
    return can_be_named(function->getReturnType()) &&
           std::ranges::all_of(function->param_types(), [](QualType part) { return can_be_named(part); });
  }
  const clang::TagDecl* tag = type->getAsTagDecl();
  if (tag == nullptr) return !type->isDependentType();
  const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(tag);
  if (tag->isInvalidDecl() || name_of(type).empty() || tag->getParentFunctionOrMethod() != nullptr ||
      tag->getAccess() == clang::AS_private || tag->getAccess() == clang::AS_protected)
    return false;
  if (const auto* outer = llvm::dyn_cast<clang::TagDecl>(tag->getDeclContext());
      outer != nullptr && !can_be_named(type_of_record(*outer)))
    return false;
  return instance == nullptr ? tag->getDefinition() != nullptr
                             : std::ranges::all_of(instance->getTemplateArgs().asArray(),
                                                   [](const auto& part) { return can_be_named(part); });
}

bool can_be_named(const clang::TemplateArgument& argument) {
  if (argument.getKind() == clang::TemplateArgument::Pack)
    return std::ranges::all_of(argument.pack_elements(), [](const auto& part) { return can_be_named(part); });
  return argument.getKind() != clang::TemplateArgument::Type || can_be_named(argument.getAsType());
}

// The lower, the better it is to test. Nothing if it is not.
std::optional<int> rank_of(const clang::ClassTemplateSpecializationDecl& instance) {
  if (!can_be_named(type_of_record(instance))) return std::nullopt;
  int rank = 0;
  const clang::TemplateArgumentList& arguments = instance.getTemplateArgs();
  for (unsigned index = 0; index < arguments.size(); ++index) {
    if (arguments[index].getKind() != clang::TemplateArgument::Type) continue;
    const QualType type = arguments[index].getAsType();
    const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
    if (use_of(*instance.getSpecializedTemplate(), index) >= ParameterUse::Lock) {
      // A lock without any state is for one thread.
      if (record != nullptr && record->hasDefinition() && record->isEmpty()) return std::nullopt;
    } else if (!type->isArithmeticType()) {
      rank = std::max(rank, is_std(type) || type->isFunctionType() ? 1 : 2);
    }
  }
  return rank;
}

}  // namespace

std::optional<std::string> class_arguments(const clang::ClassTemplateDecl& pattern, bool by_use) {
  const auto* defined = pattern.getTemplatedDecl()->getDefinition();
  return guess_arguments(defined != nullptr ? *defined->getDescribedClassTemplate() : pattern, by_use);
}

std::optional<std::string> best_instance(const Types& types, const std::vector<QualType>& instances) {
  std::optional<std::string> best;
  int best_rank = 0;
  for (const QualType type : instances) {
    const auto* instance = llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(
        type.isNull() ? nullptr : type->getAsCXXRecordDecl());
    const std::optional<int> rank = instance == nullptr ? std::nullopt : rank_of(*instance);
    if (!rank || (best && *rank >= best_rank) || types.record(type) == nullptr || instance->isInvalidDecl())
      continue;
    best = types.spell(type);
    best_rank = *rank;
  }
  return best;
}

}  // namespace heddle
