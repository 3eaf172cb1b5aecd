// Guesses at the arguments of a member template, from the names of its parameters and the types of its class.
// Clang checks each guess against the declaration here, and against the body when the harness is compiled.

#include <algorithm>

#include "clang/Sema/TemplateDeduction.h"
#include "frontend/ast/clang_versions.h"
#include "frontend/ast/context.h"
#include "support/text.h"

namespace heddle {
namespace {

using Guess = std::vector<QualType>;  // One type, or any number for a pack. A null type stands for a number.

constexpr size_t kMaxGuesses = 5;
constexpr size_t kMaxCombinations = 48;

class TemplateGuesser {
 public:
  TemplateGuesser(const Context& context, clang::FunctionTemplateDecl& pattern)
      : context_(context), types_(context.types), pattern_(pattern), function_(*pattern.getTemplatedDecl()) {
    const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function_);
    const bool own =
        method == nullptr || context.record == nullptr || context.record->isDerivedFrom(method->getParent());
    owner_ = own ? context.self : type_of_record(*method->getParent());
    types_.sema().MarkDeducedTemplateParameters(&pattern, deducible_);
  }

  std::vector<Callee> guess() {
    std::vector<std::vector<Guess>> choices;
    bool needs_explicit = false;
    for (const clang::NamedDecl* parameter : *pattern_.getTemplateParameters()) {
      const bool deduced = deducible_[static_cast<unsigned>(choices.size())];
      const bool is_implied = !deduced && (has_default(*parameter) || parameter->isParameterPack());
      if (is_implied && !needs_argument_after(choices.size())) break;
      if (llvm::isa<clang::TemplateTemplateParmDecl>(parameter)) return {};
      needs_explicit = needs_explicit || (!deduced && !is_implied);
      choices.push_back(choices_for(*parameter, static_cast<unsigned>(choices.size())));
      if (choices.back().empty()) return {};
      if (parameter->isParameterPack()) break;
    }
    return try_combinations(choices, needs_explicit);
  }

 private:
  bool fires(Rule rule, std::string_view name) const {
    if (!context_.rules.matches(rule, name)) return false;
    context_.note(rule, pattern_.getNameAsString());
    return true;
  }

  static bool has_default(const clang::NamedDecl& parameter) {
    if (const auto* type = llvm::dyn_cast<clang::TemplateTypeParmDecl>(&parameter))
      return type->hasDefaultArgument();
    const auto* value = llvm::dyn_cast<clang::NonTypeTemplateParmDecl>(&parameter);
    return value != nullptr && value->hasDefaultArgument();
  }

  // As in `template <class K = key_type, class F>`.
  bool needs_argument_after(size_t index) const {
    return std::ranges::any_of(
        pattern_.getTemplateParameters()->asArray().drop_front(index + 1),
        [](const clang::NamedDecl* later) { return !has_default(*later) && !later->isParameterPack(); });
  }

  static bool is_parameter(QualType type, unsigned index) {
    const auto* parameter = bare(type.getNonPackExpansionType())->getAs<clang::TemplateTypeParmType>();
    return parameter != nullptr && parameter->getIndex() == index;
  }

  QualType class_type(std::string_view name) const { return types_.member_type(types_.record(owner_), name); }

  // What the class stores: its own template arguments, with a signature spread out.
  std::vector<QualType> class_arguments() const {
    std::vector<QualType> found;
    for (const QualType argument : type_arguments(owner_)) {
      if (const auto* function = argument->getAs<clang::FunctionProtoType>())
        return {function->param_type_begin(), function->param_type_end()};
      const clang::CXXRecordDecl* record = types_.record(argument);
      const bool is_policy =
          fires(Rule::TemplatePolicy, name_of(argument)) || (record != nullptr && record->isEmpty());
      if (!is_policy && !argument->isVoidType()) found.push_back(argument);
    }
    return found;
  }

  QualType element_type() const {
    for (const char* name : {"mapped_type", "value_type", "element_type"}) {
      if (const QualType type = class_type(name); !type.isNull() && !type->isVoidType()) return type;
    }
    const std::vector<QualType> arguments = class_arguments();
    return arguments.empty()
               ? types_.ast().IntTy
               : bare(arguments[fires(Rule::TemplateMap, name_of(owner_)) && arguments.size() > 1 ? 1 : 0]);
  }

  QualType key_type() const {
    const QualType type = class_type("key_type");
    if (!type.isNull()) return type;
    return class_arguments().empty() ? types_.ast().IntTy : bare(class_arguments().front());
  }

  QualType stored_type() const {
    return class_type("value_type").isNull() ? element_type() : class_type("value_type");
  }
  const clang::DeclContext* std_scope() const { return types_.sema().getStdNamespace(); }

  QualType callback(QualType result) const {
    return types_.instantiate(types_.ast().getTranslationUnitDecl(), "heddle_callback", result);
  }

  QualType chrono_type(const clang::DeclContext* scope, std::string_view name) const {
    if (scope == nullptr) {
      const std::vector<clang::NamedDecl*> found = types_.lookup(std_scope(), "chrono");
      scope = found.empty() ? nullptr : llvm::dyn_cast<clang::NamespaceDecl>(found.front());
    }
    return types_.member_type(scope, name);
  }

  // Rep and Period in duration<Rep, Period>; Clock and Duration in time_point<Clock, Duration>.
  QualType time_argument(unsigned index) const {
    for (const clang::ParmVarDecl* parameter : function_.parameters()) {
      const auto* written =
          bare(parameter->getType()).getCanonicalType()->getAs<clang::TemplateSpecializationType>();
      const clang::TemplateDecl* outer =
          written == nullptr ? nullptr : written->getTemplateName().getAsTemplateDecl();
      if (outer == nullptr || (outer->getName() != "duration" && outer->getName() != "time_point")) continue;
      const clang::DeclContext* scope = outer->getDeclContext();
      const bool is_duration = outer->getName() == "duration";
      const QualType unit = chrono_type(scope, is_duration ? "milliseconds" : "nanoseconds");
      if (unit.isNull()) continue;
      const std::vector<QualType> parts =
          is_duration ? type_arguments(unit) : std::vector{chrono_type(scope, "steady_clock"), unit};
      for (size_t i = 0; i < std::min(parts.size(), written->template_arguments().size()); ++i) {
        const clang::TemplateArgument& argument = written->template_arguments()[i];
        if (argument.getKind() == clang::TemplateArgument::Type && is_parameter(argument.getAsType(), index))
          return parts[i];
      }
    }
    return {};
  }

  // The template parameter's own name, and that of the function parameter that has just this type.
  std::string names_of(const clang::NamedDecl& parameter, unsigned index) const {
    std::string names = parameter.getNameAsString();
    for (const clang::ParmVarDecl* argument : function_.parameters()) {
      if (is_parameter(argument->getType(), index)) names += "_" + argument->getNameAsString();
    }
    return names;
  }

  std::vector<Guess> pack_choices() const {
    if (after_callable_) return {{}};
    std::vector<Guess> choices;
    const std::string name = pattern_.getNameAsString();
    if (name == "operator()" || fires(Rule::TemplatePack, name)) {
      for (const QualType argument : class_arguments())
        (choices.empty() ? choices.emplace_back() : choices.back()).push_back(bare(argument));
    }
    const bool keyed = !class_type("mapped_type").isNull() && function_.getNumParams() == 1;
    choices.push_back(keyed ? Guess{key_type(), element_type()} : Guess{element_type()});
    choices.emplace_back();
    return choices;
  }

  std::vector<QualType> type_choices(const std::string& names, unsigned index) {
    const clang::ASTContext& ast = types_.ast();
    if (const QualType time = time_argument(index); !time.isNull()) return {time};
    if (fires(Rule::TemplateCallable, names)) {
      after_callable_ = true;
      return {callback(ast.IntTy), callback(ast.VoidTy), callback(element_type())};
    }
    if (fires(Rule::TemplateIndex, names)) return {ast.IntTy};
    if (fires(Rule::TemplateIterator, names))
      return {ast.getPointerType(fires(Rule::TemplateConstIterator, names) ? stored_type().withConst()
                                                                           : stored_type())};
    if (fires(Rule::TemplateDuration, names)) return {chrono_type(nullptr, "milliseconds")};
    if (fires(Rule::TemplateTimePoint, names))
      return {types_.member_type(types_.record(or_int(chrono_type(nullptr, "steady_clock"))), "time_point")};
    if (fires(Rule::TemplateRange, names)) return {types_.instantiate(std_scope(), "vector", stored_type())};
    if (fires(Rule::TemplateAllocator, names))
      return {types_.instantiate(std_scope(), "allocator", stored_type())};
    if (fires(Rule::TemplateKey, names)) return {key_type()};
    return {element_type(),      stored_type(),       key_type(), types_.member_type(std_scope(), "string"),
            callback(ast.IntTy), callback(ast.VoidTy)};
  }

  QualType or_int(QualType type) const { return type.isNull() ? types_.ast().IntTy : type; }

  std::vector<Guess> choices_for(const clang::NamedDecl& parameter, unsigned index) {
    if (llvm::isa<clang::NonTypeTemplateParmDecl>(parameter)) return {{QualType()}};
    if (parameter.isParameterPack()) return pack_choices();
    if (has_default(parameter) && !deducible_[index]) {
      const QualType given =
          llvm::cast<clang::TemplateTypeParmDecl>(parameter).getDefaultArgument().getArgument().getAsType();
      if (!given->isDependentType()) return {{given}};
    }
    std::vector<Guess> choices;
    for (const QualType type : type_choices(names_of(parameter, index), index)) {
      const auto repeats = [&](const Guess& earlier) { return types_.same(earlier[0], type); };
      if (!type.isNull() && std::ranges::none_of(choices, repeats)) choices.push_back({type});
    }
    return choices;
  }

  // Counts through the choices with the first parameter changing fastest.
  std::vector<Callee> try_combinations(const std::vector<std::vector<Guess>>& choices, bool needs_explicit) {
    std::vector<Callee> callees;
    for (size_t number = 0; number < kMaxCombinations && callees.size() < kMaxGuesses; ++number) {
      Guess arguments;
      size_t rest = number;
      for (const std::vector<Guess>& of_parameter : choices) {
        const Guess& chosen = of_parameter[rest % of_parameter.size()];
        arguments.insert(arguments.end(), chosen.begin(), chosen.end());
        rest /= of_parameter.size();
      }
      if (rest > 0) break;
      if (std::optional<Callee> callee = instantiate(arguments, needs_explicit)) callees.push_back(*callee);
    }
    return callees;
  }

  std::optional<Callee> instantiate(const Guess& arguments, bool needs_explicit) {
    clang::Sema& sema = types_.sema();
    const clang::SourceLocation location = types_.location();
    clang::TemplateArgumentListInfo list(location, location);
    std::vector<std::string> spellings;
    for (const QualType type : arguments) {
      if (type.isNull()) {
        clang::Expr* one = sema.ActOnIntegerConstant(location, 1).get();
        list.addArgument(clang::TemplateArgumentLoc(expression_argument(one), one));
      } else {
        list.addArgument(sema.getTrivialTemplateArgumentLoc(type, {}, location));
      }
      spellings.push_back(type.isNull() ? "1" : types_.spell(type));
    }
    clang::sema::TemplateDeductionInfo info(location);
    clang::FunctionDecl* instance = nullptr;
    if (sema.DeduceTemplateArguments(&pattern_, &list, instance, info) !=
        clang::TemplateDeductionResult::Success)
      return std::nullopt;
    Callee callee;
    callee.function = instance;
    if (needs_explicit) callee.template_arguments = concat("<", join(spellings, ", "), ">");
    return callee;
  }

  const Context& context_;
  const Types& types_;
  clang::FunctionTemplateDecl& pattern_;
  const clang::FunctionDecl& function_;
  QualType owner_;
  llvm::SmallBitVector deducible_;
  bool after_callable_ = false;
};

// Whether its constraints hold, and its result has a type.
bool is_viable(const Types& types, clang::FunctionDecl& function) {
  clang::ConstraintSatisfaction satisfaction;
  if (function.getTrailingRequiresClause() && function.getPrimaryTemplate() == nullptr &&
      (types.sema().CheckFunctionConstraints(&function, satisfaction) || !satisfaction.IsSatisfied)) {
    return false;
  }
  return !function.getReturnType()->isUndeducedType() ||
         !types.sema().DeduceReturnType(&function, types.location(), false);
}

}  // namespace

std::vector<Callee> callees_of(Context& context, clang::NamedDecl& declaration) {
  auto* pattern = llvm::dyn_cast<clang::FunctionTemplateDecl>(&declaration);
  std::vector<Callee> callees(1);
  callees[0].function = declaration.getAsFunction();
  if (pattern != nullptr) callees = TemplateGuesser(context, *pattern).guess();
  std::erase_if(callees, [&](const Callee& callee) { return !is_viable(context.types, *callee.function); });
  for (Callee& callee : callees) {
    callee.declared = declaration.getAsFunction();
    callee.name = declaration.getNameAsString();
    callee.needs_exact_types = pattern != nullptr || llvm::isa<clang::CXXConstructorDecl>(callee.function);
  }
  return callees;
}

}  // namespace heddle
