// Results that a later call needs (ids, tokens, pointers to give back), or whose destructor has an effect of
// its own and so must not be part of the call that made them.

#include <algorithm>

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

// Whether it matters when the result is destroyed, or what is done with it before.
bool has_life(const Context& context, const Product& product) {
  const Types& types = context.types;
  const QualType type = product.type;
  if (!type->isRecordType() || types.is_self_contained(type)) return false;
  if (is_std(type, "unique_ptr")) return !is_std(type_arguments(type)[1], "default_delete");
  if (types.smart_pointee(type).isNull()) return !types.record(type)->isAggregate() && !is_view(type);
  if (types.same(types.smart_pointee(type), context.self)) return false;
  return is_acquired(product) || has_word(name_of(context.self), "pool") ||
         (context.record != nullptr && holds(*context.record, "weak"));
}

Type handle_of(Context& context, QualType type) {
  std::vector<HandleType>& handles = context.model().handles;
  Type handle;
  handle.kind = TypeKind::Handle;
  handle.spelling = context.types.spell(type);
  // Two kinds of id can be the same integer type.
  const auto [entry, is_new] = context.handle_numbers.try_emplace(
      concat(handle.spelling, is_id(type) ? alias_names(type) : ""), handles.size());
  if (is_new) handles.push_back({handle.spelling});
  handle.handle = entry->second;
  return handle;
}

// The handle becomes the first argument.
void put_handle_first(const Type& handle, Operation& operation) {
  operation.parameters.insert(operation.parameters.begin(),
                              Parameter{"handle", handle, "$0", false, false, ""});
  operation.required = static_cast<uint32_t>(operation.parameters.size());
}

void add_handle_methods(Context& context, const Product& product) {
  constexpr size_t kMaxMethods = 6;
  const Types& types = context.types;
  size_t added = 0;
  for (const Callee& callee : public_methods(context, *types.record(product.type), false)) {
    const auto* method = llvm::cast<clang::CXXMethodDecl>(callee.function);
    const bool wanted =
        types.is_future(product.type) ? callee.name == "get" : !callee.name.starts_with("operator");
    if (!wanted || method->isStatic() || method->getMinRequiredArguments() > 0 || callee.has_mutable_twin)
      continue;
    if (!reason_to_leave_out(context, callee).reason.empty() || has_word(callee.name, "lock unlock") ||
        added == kMaxMethods)
      continue;
    // A handle that derives from weak_ptr does not promise an exact use_count.
    if (is_std(type_of_record(*method->getParent())) && !types.is_future(product.type)) continue;
    // A getter of a field says nothing of the class under test.
    if (method->getReturnType()->isReferenceType() && !types.is_future(product.type)) continue;
    Operation operation;
    start_operation(context, callee, operation);
    operation.signature = concat(types.brief(product.type), "::", operation.signature);
    if (matches_any(context.subject.excludes, operation.name, operation.signature)) continue;
    operation.parameters.clear();
    operation.is_const = false;  // It uses up the handle.
    put_handle_first(handle_of(context, product.type), operation);
    operation.code = operation.display = concat("$0.", callee.name, "()");
    read_result(context, callee, operation);
    context.model().operations.push_back(std::move(operation));
    ++added;
  }
}

void add_handle_destructor(Context& context, const Product& product) {
  Operation operation;
  operation.name = "~" + name_of(product.type);
  operation.qualified_name = operation.signature =
      concat(context.types.brief(product.type), "::", operation.name, "()");
  if (matches_any(context.subject.excludes, operation.name, operation.signature)) return;
  operation.display = "destroy($0)";
  operation.drops_handle = true;
  put_handle_first(handle_of(context, product.type), operation);
  context.model().operations.push_back(std::move(operation));
}

}  // namespace

void find_products(Context& context, const std::vector<Callee>& callees) {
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
  operation.produces = handle_of(context, product->type).handle;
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

void add_handle_operations(Context& context) {
  for (const Product& product : std::vector(context.products)) {
    if (!product.kept || !has_life(context, product)) continue;
    if (context.types.smart_pointee(product.type).isNull()) add_handle_methods(context, product);
    if (!context.types.is_future(product.type) &&
        !context.types.record(product.type)->hasTrivialDestructor()) {
      add_handle_destructor(context, product);
    }
  }
}

}  // namespace heddle
