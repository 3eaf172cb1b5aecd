// What one step makes and another takes: results that a later call needs (ids, tokens, pointers to give
// back), results with methods or a destructor of their own, and structs that the caller declares.

#include <algorithm>

#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "frontend/ast/clang_versions.h"
#include "frontend/ast/context.h"
#include "support/text.h"
#include "support/words.h"

namespace heddle {
namespace {

constexpr std::string_view kAcquiring =
    "acquire *alloc allocate borrow create make open subscribe connect register add schedule checkout lease "
    "reserve "
    "begin start insert submit post obtain new construct attach listen watch claim";
constexpr std::string_view kReleasing =
    "release free dealloc* give return back recycle destroy unsubscribe cancel disconnect unregister checkin "
    "detach "
    "commit publish";

// What a call yields, once an optional is unwrapped.
QualType yield_of(const Types& types, const Callee& callee) {
  const QualType type = callee.function->getReturnType();
  if (type->isReferenceType() || type->isVoidType()) return {};
  if (!types.is_optional(type)) return bare(type);
  // The argument as it was written keeps its typedef.
  const auto* written = type->getAs<clang::TemplateSpecializationType>();
  const bool direct = written != nullptr && !written->isTypeAlias() && !written->template_arguments().empty();
  const QualType held = direct ? written->template_arguments()[0].getAsType() : type_arguments(type)[0];
  return held->isReferenceType() ? QualType() : bare(held);
}

bool is_id(QualType type) {
  return type->isIntegerType() && type->getAs<clang::TypedefType>() != nullptr &&
         has_word(alias_names(type), "id handle token ticket cookie");
}

bool same_product(const Types& types, QualType one, QualType other) {
  if (!types.same(one, other)) return false;
  return !bare(one)->isIntegerType() || alias_names(bare(one)) == alias_names(bare(other));
}

Product* product_of(Context& context, QualType type) {
  const auto found = std::ranges::find_if(context.products, [&](const Product& product) {
    return same_product(context.types, product.type, type);
  });
  return found == context.products.end() ? nullptr : &*found;
}

bool may_be_handle(const Context& context, QualType type) {
  const Types& types = context.types;
  if (is_id(type)) return true;
  if (type->isPointerType())
    return !type->isFunctionPointerType() && !types.same(type->getPointeeType(), context.self) &&
           types.spell(type) != "const char *";
  if (types.record(type) == nullptr || types.same(type, context.self) || !types.is_movable(type))
    return false;
  if (types.is_future(type) || !types.smart_pointee(type).isNull()) return true;
  return !is_std(type) && !types.is_iterator(type) && !types.is_lock_guard(type) &&
         types.container_element(type).isNull();
}

bool is_acquired(const Product& product) {
  return std::ranges::any_of(product.producers,
                             [](const std::string& name) { return has_word(name, kAcquiring); });
}

// The class behind a smart pointer, if it is the library's own and is made to be shared.
const clang::CXXRecordDecl* shared_pointee(const Context& context, QualType type) {
  const QualType pointee = context.types.smart_pointee(type);
  const clang::CXXRecordDecl* record = pointee.isNull() ? nullptr : context.types.record(pointee);
  if (record == nullptr || is_std(pointee) || context.types.same(pointee, context.self)) return nullptr;
  const clang::SourceManager& sources = context.types.ast().getSourceManager();
  const bool is_own = context.reading.files.contains(
      sources.getFilename(sources.getExpansionLoc(record->getLocation())).str());
  return is_own && holds(*record, "mutex atomic") ? record : nullptr;
}

// Whether it matters when the result is destroyed, or what is done with it before.
bool has_life(const Context& context, const Product& product) {
  const Types& types = context.types;
  const QualType type = product.type;
  if (!type->isRecordType() || types.is_self_contained(type)) return false;
  if (shared_pointee(context, type) != nullptr) return true;
  if (is_std(type, "unique_ptr")) return !is_std(type_arguments(type)[1], "default_delete");
  if (types.smart_pointee(type).isNull()) return !types.record(type)->isAggregate() && !is_view(type);
  if (types.same(types.smart_pointee(type), context.self)) return false;
  return is_acquired(product) || has_word(name_of(context.self), "pool") ||
         (context.record != nullptr && holds(*context.record, "weak"));
}

Type resource_type(Context& context, QualType type, Resource::Kind kind) {
  std::vector<Resource>& resources = context.model().resources;
  Type handle;
  handle.kind = TypeKind::Resource;
  handle.spelling = context.types.spell(type);
  // Two kinds of id can be the same integer type.
  const auto [entry, is_new] = context.resource_ids.try_emplace(
      concat(static_cast<int>(kind), handle.spelling, is_id(type) ? alias_names(type) : ""),
      resources.size());
  if (is_new) resources.push_back({kind, handle.spelling, context.types.brief(type)});
  handle.resource = entry->second;
  return handle;
}

Type handle_of(Context& context, QualType type) {
  using enum Resource::Kind;
  return resource_type(context, type, type->isRecordType() ? Value : type->isPointerType() ? Pointer : Id);
}

bool is_offered_by_handle(const Context& context, QualType handle, const Callee& callee) {
  const auto* method = llvm::cast<clang::CXXMethodDecl>(callee.function);
  if (method->isStatic() || callee.has_mutable_twin || !reason_to_leave_out(context, callee).reason.empty())
    return false;
  if (context.types.is_future(handle)) return callee.name == "get";
  // A handle that derives from weak_ptr does not promise an exact use_count, and a getter of a field says
  // nothing of the class under test.
  return !callee.name.starts_with("operator") && !has_word(callee.name, "lock unlock swap") &&
         !is_std(type_of_record(*method->getParent())) && !method->getReturnType()->isReferenceType();
}

bool deletes_this(const clang::Stmt* statement) {
  if (statement == nullptr) return false;
  if (const auto* deletion = llvm::dyn_cast<clang::CXXDeleteExpr>(statement))
    return llvm::isa<clang::CXXThisExpr>(deletion->getArgument()->IgnoreParenCasts());
  return std::ranges::any_of(statement->children(), deletes_this);
}

void add_handle_methods(Context& context, QualType handle, const clang::CXXRecordDecl& record) {
  constexpr size_t kMaxMethods = 12;
  const bool is_pointer = !context.types.smart_pointee(handle).isNull();
  size_t added = 0;
  for (const Callee& callee : public_methods(context, record, false)) {
    Operation operation;
    if (added == kMaxMethods || !is_offered_by_handle(context, handle, callee) ||
        !start_operation(context, callee, operation).empty())
      continue;
    operation.signature = concat(context.types.brief(handle), "::", operation.signature);
    const auto needs_more = [](const Parameter& parameter) {
      return parameter.type.kind == TypeKind::Resource || parameter.type.has_form(Form::Role::Token);
    };
    if (matches_any(context.subject.excludes, operation.name, operation.signature) ||
        std::ranges::any_of(operation.parameters, needs_more))
      continue;
    if (is_pointer && deletes_this(callee.function->getBody())) {
      list_uncalled(context, callee, {"it may delete what a smart pointer still owns"});
      continue;
    }
    operation.receiver = handle_of(context, handle).resource;
    operation.code = operation.display =
        concat(is_pointer ? "$o->" : "$o.", callee.name, callee.template_arguments, "($*)");
    operation.protocol.use_is_certain = context.types.is_future(handle) && !operation.is_const;
    operation.protocol.use = operation.protocol.use_is_certain ? HandleUse::Ends : HandleUse::Owns;
    operation.sequential_only = reason_to_run_alone(context, callee, {}).rule.has_value();
    read_result(context, callee, operation);
    // A guard would be destroyed within the call, which would then have two effects and seem not to be
    // atomic.
    if (operation.result == ResultKind::Opaque &&
        callee.function->getReturnType().isDestructedType() != QualType::DK_none) {
      list_uncalled(context, callee, {"what it returns has a destructor, and no test can keep it"});
      continue;
    }
    context.model().operations.push_back(std::move(operation));
    ++added;
  }
}

void add_handle_destructor(Context& context, const Product& product) {
  const Types& types = context.types;
  Operation operation;
  operation.kind = OperationKind::Destructor;
  operation.name = "~" + name_of(product.type);
  operation.qualified_name = operation.signature =
      concat(types.brief(product.type), "::", operation.name, "()");
  operation.display = "destroy($o)";
  operation.receiver = handle_of(context, product.type).resource;
  operation.is_implied_only = !has_life(context, product) || types.is_future(product.type) ||
                              matches_any(context.subject.excludes, operation.name, operation.signature);
  context.model().operations.push_back(std::move(operation));
}

void add_struct_declaration(Context& context, ResourceId id) {
  const Resource& resource = context.model().resources[id];
  Operation operation;
  operation.kind = OperationKind::Constructor;
  operation.name = operation.qualified_name = resource.name.substr(resource.name.find_last_of(": ") + 1);
  operation.signature = resource.name + "()";
  operation.code = concat("new ", resource.spelling, "()");
  operation.display = operation.name + " $o($*)";
  operation.makes = id;
  context.model().operations.push_back(std::move(operation));
}

// One that holds only numbers is an input or an output of a single call.
void find_structs(Context& context, const std::vector<Callee>& callees) {
  const Types& types = context.types;
  std::vector<std::pair<QualType, std::string>> taken;  // With the name of the function.
  for (const Callee& callee : callees) {
    for (const clang::ParmVarDecl* parameter : callee.function->parameters()) {
      const QualType type = parameter->getType()->getPointeeType();
      const clang::CXXRecordDecl* record = type.isNull() ? nullptr : types.record(type);
      if (record == nullptr || type.isConstQualified() || is_std(type) || is_subject(context, type) ||
          record->isPolymorphic() || types.is_self_contained(type) || !types.is_default_constructible(type))
        continue;
      const auto takes_it_too = [&](const auto& other) {
        return types.same(other.first, type) && other.second != callee.name;
      };
      if (std::ranges::any_of(taken, takes_it_too)) context.structs.push_back(type);
      taken.emplace_back(type, callee.name);
    }
  }
}

}  // namespace

Type object_type(const Context& context) {
  Type object;
  object.kind = TypeKind::Resource;
  object.spelling = context.model().spelling;
  object.resource = kObject;
  return object;
}

void find_products(Context& context, const std::vector<Callee>& callees) {
  find_structs(context, callees);
  for (const Callee& callee : callees) {
    const QualType type = yield_of(context.types, callee);
    if (type.isNull() || !may_be_handle(context, type)) continue;
    // A const method only tells of a pointer or an id that belongs to someone else.
    const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(callee.function);
    if (method != nullptr && method->isConst() && !type->isRecordType()) continue;
    if (product_of(context, type) == nullptr) context.products.push_back({type, {}, false, false});
    product_of(context, type)->producers.push_back(callee.name);
  }
}

std::optional<Type> handle_type(Context& context, QualType parameter, const Use& use) {
  Product* product = product_of(context, parameter);
  if (product == nullptr) return std::nullopt;
  const bool only_itself =
      std::ranges::all_of(product->producers, [&](const std::string& name) { return name == use.function; });
  const bool is_element = std::ranges::any_of(
      type_arguments(context.self), [&](QualType type) { return context.types.same(type, product->type); });
  const bool releases = has_word(use.function, kReleasing) && !has_word(use.function, "push emplace pop");
  const bool acquired = !is_element && ((is_acquired(*product) && !has_word(use.function, kAcquiring)) ||
                                        has_word(name_of(product->type), "handle subscription ticket"));
  if (only_itself || (!releases && !acquired && value_type(context, parameter, use))) return std::nullopt;
  product->consumed = true;
  return handle_of(context, product->type);
}

void offer_shared_struct(Context& context, QualType pointee, Type& pointer) {
  if (std::ranges::none_of(context.structs, [&](QualType type) { return context.types.same(type, pointee); }))
    return;
  pointer.forms.push_back({.code = "std::addressof($0)",
                           .display = "$0",
                           .parts = {resource_type(context, bare(pointee), Resource::Kind::Struct)},
                           .weight = 0,
                           .role = Form::Role::Shared});
}

void keep_result(Context& context, const Callee& callee, Operation& operation) {
  const QualType type = yield_of(context.types, callee);
  Product* product = type.isNull() ? nullptr : product_of(context, type);
  if (product == nullptr || operation.result == ResultKind::Void) return;
  if (std::ranges::find(product->producers, callee.name) == product->producers.end()) return;
  if (!product->consumed && !has_life(context, *product)) return;
  // What merely looks at an object must not give it back.
  if (!type->isRecordType() && is_acquired(*product) && !has_word(callee.name, kAcquiring) &&
      !has_word(callee.name, "get take pop"))
    return;
  product->kept = true;
  operation.makes = handle_of(context, product->type).resource;
  operation.storage = Storage::Moved;
  const bool wrapped = context.types.is_optional(callee.function->getReturnType());
  operation.keep = wrapped ? "*result" : "result";
  if (wrapped || type->isPointerType()) operation.success = "result";
  if (!wrapped && !context.types.smart_pointee(type).isNull()) operation.success = "result.get()";
  // What is inside a handle is the class's own business, and need not follow the order of the calls.
  if (type->isRecordType() && context.types.smart_pointee(type).isNull()) {
    operation.show = wrapped ? R"(out.add(result ? "handle" : "nullopt");)" : "";
    if (operation.show.empty()) operation.result = ResultKind::Opaque;
  }
}

void add_resource_operations(Context& context) {
  const Types& types = context.types;
  for (const Product& product : std::vector(context.products)) {
    if (!product.kept || !product.type->isRecordType()) continue;
    const clang::CXXRecordDecl* record = types.smart_pointee(product.type).isNull()
                                             ? types.record(product.type)
                                             : shared_pointee(context, product.type);
    if (record != nullptr && has_life(context, product)) add_handle_methods(context, product.type, *record);
    if (!types.record(product.type)->hasTrivialDestructor()) add_handle_destructor(context, product);
  }
  for (ResourceId id = 0; id < context.model().resources.size(); ++id) {
    if (context.model().resources[id].kind == Resource::Kind::Struct) add_struct_declaration(context, id);
  }
}

}  // namespace heddle
