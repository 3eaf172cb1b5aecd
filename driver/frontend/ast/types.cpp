#include "frontend/ast/types.h"

#include <algorithm>
#include <set>

#include "clang/AST/ExprCXX.h"
#include "clang/AST/QualTypeNames.h"
#include "clang/Sema/Lookup.h"
#include "frontend/ast/clang_versions.h"
#include "support/text.h"
#include "support/words.h"

namespace heddle {
namespace {

void add_type_arguments(llvm::ArrayRef<clang::TemplateArgument> arguments, std::vector<QualType>& types) {
  for (const clang::TemplateArgument& argument : arguments) {
    if (argument.getKind() == clang::TemplateArgument::Type) types.push_back(argument.getAsType());
    if (argument.getKind() == clang::TemplateArgument::Pack)
      add_type_arguments(argument.pack_elements(), types);
  }
}

bool in_std(const clang::Decl& declaration) {
  for (const clang::DeclContext* scope = declaration.getDeclContext(); scope != nullptr;
       scope = scope->getParent()) {
    if (scope->isStdNamespace()) return true;
  }
  return false;
}

// Works on templates that are not instantiated, too.
class MemberSearch {
 public:
  explicit MemberSearch(std::string_view words) : words_(words) {}

  bool in_record(const clang::CXXRecordDecl* record) {
    if (record == nullptr) return false;
    if (!record->hasDefinition()) {
      const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(record);
      return in_record(instance != nullptr
                           ? instance->getSpecializedTemplate()->getTemplatedDecl()->getDefinition()
                           : nullptr);
    }
    record = record->getDefinition();
    if (!seen_.insert(record).second) return false;
    const auto in_member = [&](const clang::Decl* member) {
      return llvm::isa<clang::FieldDecl, clang::VarDecl>(member) &&
             in_type(llvm::cast<clang::ValueDecl>(member)->getType());
    };
    return std::ranges::any_of(record->decls(), in_member) ||
           std::ranges::any_of(record->bases(), [&](const auto& base) { return in_type(base.getType()); });
  }

 private:
  bool in_type(QualType type) {
    while (!type->getPointeeType().isNull() || type->isArrayType()) {
      type = type->isArrayType() ? type->getAsArrayTypeUnsafe()->getElementType() : type->getPointeeType();
    }
    if (type->isAtomicType() && has_word("atomic", words_)) return true;
    if (has_word(concat(alias_names(type), '_', name_of(type)), words_)) return true;
    if (const auto* written = type->getAs<clang::TemplateSpecializationType>();
        written != nullptr && type->isDependentType()) {
      std::vector<QualType> arguments;
      add_type_arguments(written->template_arguments(), arguments);
      const auto* pattern =
          llvm::dyn_cast_or_null<clang::ClassTemplateDecl>(written->getTemplateName().getAsTemplateDecl());
      if (pattern != nullptr && has_word(pattern->getName(), words_)) return true;
      return in_any(arguments) ||
             (pattern != nullptr && !in_std(*pattern) && in_record(pattern->getTemplatedDecl()));
    }
    return in_any(type_arguments(type)) || (!is_std(type) && in_record(type->getAsCXXRecordDecl()));
  }

  bool in_any(const std::vector<QualType>& types) {
    return std::ranges::any_of(types, [&](QualType type) { return in_type(type); });
  }

  std::string_view words_;
  std::set<const clang::CXXRecordDecl*> seen_;
};

clang::PrintingPolicy spelling_policy(const clang::ASTContext& ast) {
  clang::PrintingPolicy policy = ast.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  policy.SuppressTagKeyword = true;
  return policy;
}

std::string with_std_string(std::string text) {
  constexpr std::string_view kLong = "std::basic_string<char>";
  for (size_t at = text.find(kLong); at != std::string::npos; at = text.find(kLong, at)) {
    text.replace(at, kLong.size(), "std::string");
  }
  return text;
}

}  // namespace

QualType bare(QualType type) { return type.getNonReferenceType().getUnqualifiedType(); }

std::string name_of(QualType type) {
  const clang::TagDecl* tag = type->getAsTagDecl();
  if (tag == nullptr) return "";
  const clang::TypedefNameDecl* alias = tag->getTypedefNameForAnonDecl();
  return alias != nullptr ? alias->getNameAsString() : tag->getNameAsString();
}

bool is_std(QualType type) { return type->getAsTagDecl() != nullptr && in_std(*type->getAsTagDecl()); }

bool is_std(QualType type, std::string_view name) { return is_std(type) && name_of(type) == name; }

std::vector<QualType> type_arguments(QualType type) {
  std::vector<QualType> types;
  if (const auto* instance =
          llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())) {
    add_type_arguments(instance->getTemplateArgs().asArray(), types);
  }
  return types;
}

std::string alias_names(QualType type) {
  std::string names;
  while (const auto* alias = type->getAs<clang::TypedefType>()) {
    names += concat(alias->getDecl()->getNameAsString(), '_');
    type = alias->desugar();
  }
  if (const auto* parameter = type->getAs<clang::SubstTemplateTypeParmType>()) {
    names += parameter->getReplacedParameter()->getNameAsString();
  } else if (const auto* open = type->getAs<clang::TemplateTypeParmType>();
             open != nullptr && open->getDecl() != nullptr) {
    names += open->getDecl()->getNameAsString();
  }
  return names;
}

bool holds(const clang::CXXRecordDecl& record, std::string_view words) {
  return MemberSearch(words).in_record(&record);
}

bool is_character(QualType type) {
  return type->isSpecificBuiltinType(clang::BuiltinType::Char_S) ||
         type->isSpecificBuiltinType(clang::BuiltinType::Char_U);
}

bool is_string(QualType type) {
  const std::string name = name_of(type);
  const std::vector<QualType> arguments = type_arguments(type);
  return (name == "basic_string" || name == "basic_string_view") && !arguments.empty() &&
         is_character(arguments[0]);
}

bool is_view(QualType type) { return has_word(name_of(type), "view span slice piece ref reference"); }

std::string Types::spell(QualType type) const {
  // A private class can be named only by its public alias.
  const clang::TagDecl* tag = type->getPointeeOrArrayElementType()->getAsTagDecl();
  const bool hidden =
      tag != nullptr && tag->getAccess() != clang::AS_public && tag->getAccess() != clang::AS_none;
  const std::string text =
      with_std_string(hidden ? clang::TypeName::getFullyQualifiedName(type, ast(), spelling_policy(ast()))
                             : type.getCanonicalType().getAsString(spelling_policy(ast())));
  const bool surrounds_name = text.ends_with(')') || text.ends_with(']') || text.ends_with("noexcept");
  return surrounds_name ? concat("heddle_type<", text, ">") : text;
}

std::string Types::brief(QualType type) const {
  std::string text = with_std_string(type.getAsString(spelling_policy(ast())));
  for (size_t at = 1; at < text.size(); ++at) {
    if (text[at - 1] == ' ' && (text[at] == '&' || text[at] == '*')) text.erase(--at, 1);
  }
  return text;
}

bool Types::same(QualType one, QualType other) const {
  return ast().hasSameUnqualifiedType(bare(one), bare(other));
}

clang::CXXRecordDecl* Types::record(QualType type) const {
  if (!type->isRecordType() || !sema_.isCompleteType(location_, type)) return nullptr;
  clang::CXXRecordDecl* definition = type->getAsCXXRecordDecl()->getDefinition();
  return definition == nullptr || definition->isInvalidDecl() ? nullptr : definition;
}

std::vector<clang::NamedDecl*> Types::lookup(const clang::DeclContext* scope,
                                             clang::DeclarationName name) const {
  std::vector<clang::NamedDecl*> found;
  if (scope == nullptr) return found;
  clang::LookupResult result(sema_, name, location_, clang::Sema::LookupOrdinaryName);
  result.suppressDiagnostics();
  sema_.LookupQualifiedName(result, const_cast<clang::DeclContext*>(scope));
  for (auto entry = result.begin(); entry != result.end(); ++entry) {
    if (entry.getAccess() == clang::AS_public || !scope->isRecord())
      found.push_back((*entry)->getUnderlyingDecl());
  }
  return found;
}

std::vector<clang::NamedDecl*> Types::lookup(const clang::DeclContext* scope, std::string_view name) const {
  return lookup(scope, clang::DeclarationName(&ast().Idents.get(name)));
}

QualType Types::member_type(const clang::DeclContext* scope, std::string_view name) const {
  for (const clang::NamedDecl* found : lookup(scope, name)) {
    if (const auto* type = llvm::dyn_cast<clang::TypeDecl>(found)) return ast().getTypeDeclType(type);
  }
  return {};
}

bool Types::has_member(QualType type, std::string_view name) const {
  return !lookup(record(type), name).empty();
}

bool Types::has_operator(QualType type, clang::OverloadedOperatorKind kind) const {
  return !lookup(record(type), ast().DeclarationNames.getCXXOperatorName(kind)).empty();
}

QualType Types::instantiate(const clang::DeclContext* scope, std::string_view name, QualType argument) const {
  for (clang::NamedDecl* found : lookup(scope, name)) {
    auto* pattern = llvm::dyn_cast<clang::ClassTemplateDecl>(found);
    if (pattern == nullptr) continue;
    clang::TemplateArgumentListInfo arguments(location_, location_);
    arguments.addArgument(sema_.getTrivialTemplateArgumentLoc(argument, {}, location_));
    return template_id_type(sema_, clang::TemplateName(pattern), location_, arguments);
  }
  return {};
}

std::vector<clang::NamedDecl*> Types::constructors(QualType type) const {
  std::vector<clang::NamedDecl*> found;
  clang::CXXRecordDecl* definition = record(type);
  if (definition == nullptr) return found;
  for (clang::NamedDecl* member : sema_.LookupConstructors(definition)) {
    clang::NamedDecl* target = member->getUnderlyingDecl();
    const auto* constructor = llvm::dyn_cast_or_null<clang::CXXConstructorDecl>(target->getAsFunction());
    if (constructor == nullptr || target->getAccess() != clang::AS_public) continue;
    if (!constructor->isDeleted() && !constructor->isCopyOrMoveConstructor()) found.push_back(target);
  }
  // The order of a lookup depends on what has been read from the precompiled header.
  const auto rank = [](const clang::NamedDecl* one) {
    return std::tuple(llvm::isa<clang::FunctionTemplateDecl>(one),
                      one->getAsFunction()->getMinRequiredArguments(), one->getLocation().getRawEncoding());
  };
  std::ranges::sort(found, {}, rank);
  return found;
}

bool Types::is_constructible(const std::vector<QualType>& types) const {
  if (!sema_.isCompleteType(location_, types[0])) return false;
  std::vector<clang::TypeSourceInfo*> arguments;
  arguments.reserve(types.size());
  for (const QualType type : types) arguments.push_back(ast().getTrivialTypeSourceInfo(type, location_));
  const clang::ExprResult trait =
      sema_.BuildTypeTrait(clang::TT_IsConstructible, location_, arguments, location_);
  return trait.isUsable() && trait_holds(*llvm::cast<clang::TypeTraitExpr>(trait.get()));
}

bool Types::is_default_constructible(QualType type) const { return is_constructible({type}); }

bool Types::is_movable(QualType type) const {
  return is_constructible({type, ast().getRValueReferenceType(type)});
}

bool Types::is_copyable(QualType type) const {
  return is_constructible({type, ast().getLValueReferenceType(type.withConst())});
}

bool Types::is_destructible(QualType type) const {
  clang::CXXRecordDecl* definition = record(type);
  const clang::CXXDestructorDecl* destructor =
      definition == nullptr ? nullptr : sema_.LookupDestructor(definition);
  return destructor != nullptr && !destructor->isDeleted() && destructor->getAccess() == clang::AS_public;
}

bool Types::is_self_contained(QualType type) const { return is_self_contained(type, 0); }

bool Types::is_self_contained(QualType type, int depth) const {
  constexpr int kMaxDepth = 6;
  type = ast().getBaseElementType(type);
  if (type->isArithmeticType() || type->isEnumeralType()) return true;
  const clang::CXXRecordDecl* definition = record(type);
  if (definition == nullptr || definition->isPolymorphic() || is_view(type) || depth > kMaxDepth)
    return false;
  const auto inside = [&](QualType part) { return is_self_contained(part, depth + 1); };
  if (const QualType element = container_element(type); !element.isNull()) return inside(element);
  if (is_optional(type) || is_std(type, "tuple") || is_std(type, "variant")) {
    return std::ranges::all_of(type_arguments(type), inside);
  }
  // A mutex or an atomic is more than its bytes.
  return is_movable(type.getUnqualifiedType()) &&
         std::ranges::all_of(definition->fields(),
                             [&](const auto* field) { return inside(field->getType()); }) &&
         std::ranges::all_of(definition->bases(), [&](const auto& base) { return inside(base.getType()); });
}

QualType Types::container_element(QualType type) const {
  if (is_view(type) || is_std(type, "path") || !has_member(type, "begin") || !has_member(type, "size") ||
      is_lock_guard(type))
    return {};
  return member_type(record(type), "value_type");
}

QualType Types::smart_pointee(QualType type) const {
  const std::vector<QualType> arguments = type_arguments(type);
  const bool fits = !arguments.empty() && has_word(name_of(type), "ptr pointer") && has_member(type, "get") &&
                    !arguments[0]->isArrayType() && !is_lock_guard(type);
  return fits ? arguments[0] : QualType();
}

bool Types::is_optional(QualType type) const {
  return !type_arguments(type).empty() && has_member(type, "value_or") && has_operator(type, clang::OO_Star);
}

bool Types::is_span(QualType type) const {
  return !type_arguments(type).empty() && has_member(type, "subspan");
}

bool Types::is_duration(QualType type) const {
  return type_arguments(type).size() == 2 && has_member(type, "count") && has_member(type, "period");
}

bool Types::is_iterator(QualType type) const {
  return has_member(type, "iterator_category") ||
         (has_operator(type, clang::OO_Star) && has_operator(type, clang::OO_PlusPlus) &&
          !has_operator(type, clang::OO_StarEqual));
}

bool Types::is_future(QualType type) const {
  return has_word(name_of(type), "future") && has_member(type, "get");
}

bool Types::is_lock_guard(QualType type) const {
  const clang::CXXRecordDecl* definition = record(type);
  if (definition == nullptr || definition->hasTrivialDestructor()) return false;
  const auto is_lock = [](QualType part) {
    return has_word(name_of(part), "lock locked locker guard accessor");
  };
  return is_lock(type) || std::ranges::any_of(definition->fields(), [&](const auto* field) {
           return is_lock(field->getType()) && !has_word(name_of(field->getType()), "spin rw free");
         });
}

}  // namespace heddle
