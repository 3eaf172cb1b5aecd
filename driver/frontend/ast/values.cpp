// From a C++ type to the ways of building a value of it.

#include <algorithm>

#include "frontend/ast/context.h"
#include "scenario/spelling.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr int kMaxValueDepth = 4;
constexpr size_t kMaxEnumerators = 16;
constexpr uint32_t kRare = 1;

Use within(const Use& use, std::string name = "") {
  if (name.empty()) name = use.name;
  return {std::move(name), use.function, use.in_constructor, use.depth + 1};
}

// The period of a task, or if it is no length of time, the moment at which one is due.
bool is_timer_setting(const Context& context, const Use& use, bool is_length) {
  return context.model().owns_threads && !use.in_constructor &&
         context.fires(is_length ? Rule::TimerPeriod : Rule::TimerDue, concat(use.function, '_', use.name),
                       use.function);
}

Purpose purpose_of(const Context& context, QualType type, const Use& use) {
  const std::string aliases = alias_names(type);
  const std::string names = concat(use.name, '_', aliases);
  if (!type->isArithmeticType()) {
    if (context.fires(Rule::PathString, use.name))
      return context.may_reach_outside ? Purpose::Path : Purpose::Key;
    return context.fires(Rule::KeyString, names) ? Purpose::Key : Purpose::Payload;
  }
  if (fits(Rule::TimerNumber, use.name) && is_timer_setting(context, use, true)) return Purpose::Timer;
  if (context.fires(Rule::WaitLength, names)) return Purpose::Time;
  if (context.fires(Rule::KeyNumber, names)) return Purpose::Key;
  const bool is_amount =
      context.rules.matches(Rule::Size, names) || context.rules.matches(Rule::Count, use.name);
  const bool is_capacity = use.in_constructor && type->isUnsignedIntegerType();
  if ((!is_amount && !is_capacity) || context.fires(Rule::Payload, names, aliases)) return Purpose::Payload;
  const bool sized = context.fires(Rule::Size, names);
  if (is_capacity || (use.in_constructor && sized)) return Purpose::Capacity;
  return sized || context.fires(Rule::Count, use.name) ? Purpose::Amount : Purpose::Payload;
}

Type scalar_type(TypeKind kind, std::string spelling, Purpose purpose) {
  Type type;
  type.kind = kind;
  type.spelling = std::move(spelling);
  type.purpose = purpose;
  return type;
}

Type arithmetic_type(Context& context, QualType type, const Use& use) {
  Type result = scalar_type(TypeKind::Integer, context.types.spell(type), purpose_of(context, type, use));
  if (type->isBooleanType()) result.kind = TypeKind::Bool;
  if (type->isFloatingType()) result.kind = TypeKind::Floating;
  if (is_character(type)) result.kind = TypeKind::Character;
  result.bits = static_cast<uint8_t>(std::min<uint64_t>(context.types.ast().getTypeSize(type), 64));
  result.is_signed = !type->isUnsignedIntegerType();
  if (result.kind == TypeKind::Integer && context.fires(Rule::Alignment, use.name)) {
    return built_type(result.spelling, {{concat("static_cast<", result.spelling, ">(8)"), "8", {}}});
  }
  // No capacity is zero, but these are most of the time.
  if (result.purpose == Purpose::Capacity &&
      context.fires(Rule::Flags, concat(use.name, '_', alias_names(type))))
    result.purpose = Purpose::Flags;
  return result;
}

Type c_string_type(Purpose purpose) { return scalar_type(TypeKind::String, "const char *", purpose); }

std::vector<Form> enum_forms(Context& context, QualType type) {
  const std::string spelling = context.types.spell(type);
  if (is_std(type, "memory_order")) return {{"std::memory_order_seq_cst", "memory_order_seq_cst", {}}};
  std::vector<Form> forms;
  const clang::EnumDecl* definition = type->castAs<clang::EnumType>()->getDecl();
  std::vector<const clang::EnumConstantDecl*> enumerators(definition->enumerator_begin(),
                                                          definition->enumerator_end());
  // The last may only count the others, and index past a table.
  if (enumerators.size() > 1 && context.fires(Rule::LastEnumerator, enumerators.back()->getName())) {
    enumerators.pop_back();
  }
  for (const clang::EnumConstantDecl* enumerator : enumerators) {
    const std::string name = enumerator->getNameAsString();
    const std::string display = definition->isScoped() ? concat(name_of(type), "::", name) : name;
    if (forms.size() < kMaxEnumerators) forms.push_back({concat(spelling, "::", name), display, {}});
  }
  if (forms.empty()) {
    forms.push_back(
        {concat("static_cast<", spelling, ">($0)"), name_of(type) + "($0)", {integer_type(Purpose::Key)}});
  }
  return forms;
}

Form null_form(const Context& context, const std::string& spelling, const Use& use) {
  const bool expected = context.fires(Rule::Setter, use.function);
  return {concat("static_cast<", spelling, ">(nullptr)"), "nullptr", {}, expected ? 3 : kRare, true};
}

// `T(...)`, `T{...}` and stand-ins can follow `new` as they are, so that T need not be movable.
std::string on_heap(const std::string& spelling, const Pattern& code) {
  const bool direct = code.starts_with(spelling + "(") || code.starts_with(spelling + "{") ||
                      code.starts_with("heddle_stand_in");
  return direct ? "new " + code : concat("new ", spelling, "(", code, ")");
}

std::vector<Form> pointer_forms(Context& context, QualType type, const Use& use) {
  const std::string spelling = context.types.spell(type);
  const QualType pointee = type->getPointeeType();
  std::vector<Form> forms;
  if (const auto* function = pointee->getAs<clang::FunctionProtoType>()) {
    if (std::optional<Form> form = function_stand_in(context, *function, use)) forms.push_back(*form);
  } else if (pointee->isVoidType() || pointee->isScalarType()) {
    forms.push_back({.code = concat("static_cast<", spelling, ">(heddle_harness::item($0))"),
                     .display = "item($0)",
                     .parts = {integer_type(Purpose::Payload)},
                     .role = Form::Role::Item});
  } else if (std::optional<Type> lasting = lasting_type(context, pointee, use)) {
    forms = lasting->forms;
    for (Form& form : forms) {
      form.code = concat("static_cast<", spelling, ">(", form.code, ")");
      form.display = "new " + form.display;
    }
  } else if (pointee->isRecordType() && context.types.record(pointee) == nullptr) {
    forms = opaque_pointer_forms(context, pointee, use);
  }
  if (!forms.empty() && context.fires(Rule::Setter, use.function))
    forms.push_back(null_form(context, spelling, use));
  return forms;
}

std::vector<Form> smart_pointer_forms(Context& context, QualType type, QualType pointee, const Use& use) {
  const std::string spelling = context.types.spell(type);
  const bool weak = name_of(type) == "weak_ptr";
  const std::string owner = weak ? concat("std::shared_ptr<", context.types.spell(pointee), ">") : spelling;
  // If the argument were the last owner, its end would be a second effect of the call.
  const bool kept =
      weak || (name_of(type) == "shared_ptr" && context.record != nullptr && holds(*context.record, "weak"));
  if (name_of(type) == "shared_ptr" && !use.in_constructor && context.types.same(pointee, context.self)) {
    return {{concat(spelling, "(", spelling, "(), std::addressof($0))"), "$0", {object_type(context)}}};
  }
  // A deleter of another kind expects memory from somewhere else.
  const std::vector<QualType> arguments = type_arguments(type);
  if (is_std(type, "unique_ptr") && !is_std(arguments[1], "default_delete")) return {};

  std::optional<Type> lasting =
      lasting_type(context, pointee->isVoidType() ? context.types.ast().IntTy : pointee, use);
  if (!lasting) return {};
  for (Form& form : lasting->forms) {
    form.code = concat(owner, "(", form.code, ")");
    if (kept) form.code = concat(spelling, "(heddle_keep(", form.code, "))");
    form.display = pointee->isRecordType()
                       ? "new " + form.display
                       : concat("new ", context.types.brief(bare(pointee)), "(", form.display, ")");
  }
  if (!use.in_constructor) {
    lasting->forms.push_back(null_form(context, spelling, use));
    lasting->forms.back().code = spelling + "()";
  }
  return lasting->forms;
}

std::string duration_name(Context& context, QualType type) {
  const clang::DeclContext* scope = type->getAsCXXRecordDecl()->getDeclContext();
  for (const char* name : {"nanoseconds", "microseconds", "milliseconds", "seconds", "minutes", "hours"}) {
    const QualType named = context.types.member_type(scope, name);
    if (!named.isNull() && context.types.same(named, type)) return name;
  }
  return "duration";
}

// In microseconds, or in the unit of the type if that is longer.
Form timer_form(Context& context, QualType duration) {
  const std::string unit = duration_name(context, duration);
  const std::string spelling = context.types.spell(duration);
  if (unit != "nanoseconds") return {spelling + "($0)", unit + "($0)", {integer_type(Purpose::Timer)}};
  return {spelling + "(1000LL * $0)", "microseconds($0)", {integer_type(Purpose::Timer)}};
}

std::vector<Form> time_forms(Context& context, QualType type, const Use& use) {
  const bool is_duration = name_of(type) == "duration";
  const QualType duration = is_duration ? type : type_arguments(type)[1];
  Form form = is_timer_setting(context, use, is_duration) ? timer_form(context, duration)
                                                          : Form{context.types.spell(duration) + "($0)",
                                                                 duration_name(context, duration) + "($0)",
                                                                 {integer_type(Purpose::Time)}};
  if (is_duration) return {form};
  // A time that is stored must not depend on when it was made. But a timer would catch up for ever on a task
  // that has been due since the epoch.
  const bool from_now = is_timer_setting(context, use, false) || context.fires(Rule::Deadline, use.function);
  const std::string start = from_now ? context.types.spell(type_arguments(type)[0]) + "::now() + " : "";
  form.code = concat(context.types.spell(type), "(", start, form.code, ")");
  form.display = from_now ? "now() + " + form.display : concat("time_point(", form.display, ")");
  return {form};
}

std::vector<Form> container_forms(Context& context, QualType type, QualType element, const Use& use) {
  const std::string spelling = context.types.spell(type);
  const Form empty{spelling + "()", "{}", {}, kRare};
  const std::optional<Type> part = value_type(context, element, within(use));
  if (!part) return {empty};
  if (name_of(type) == "array") {
    const Form first{spelling + "{{$0}}", "{$0}", {*part}, kRare};
    if (!element->isArithmeticType() || element.isConstQualified()) return {first};
    // Only values that differ in every element show a copy that is torn.
    return {{concat("[&] { ", spelling, " all; all.fill($0); return all; }()"), "filled($0)", {*part}},
            first};
  }
  std::vector<Form> forms;
  for (size_t count = 1; count <= 3; ++count) {
    std::string code = spelling + "{$*}";
    if (!context.types.is_copyable(bare(element))) {
      code = concat("[&] { ", spelling, " all; ");
      for (size_t i = 0; i < count; ++i) code += concat("all.insert(all.end(), $", i, "); ");
      code += "return all; }()";
    }
    forms.push_back({code, "{$*}", std::vector<Type>(count, *part), count == 2 ? 4U : 2U});
  }
  forms.push_back(empty);
  return forms;
}

std::vector<Form> tuple_forms(Context& context, QualType type, const Use& use) {
  Form form{context.types.spell(type) + "($*)", "{$*}", {}};
  for (const QualType element : type_arguments(type)) {
    const bool is_key = form.parts.empty() && element.isConstQualified();
    std::optional<Type> part = element->isReferenceType()
                                   ? std::nullopt
                                   : value_type(context, element, within(use, is_key ? "key" : ""));
    if (!part) return {};
    form.parts.push_back(std::move(*part));
  }
  return {form};
}

// optional, variant and the like: one form for each type that it can hold.
std::vector<Form> wrapper_forms(Context& context, QualType type, const std::vector<QualType>& held,
                                const Use& use) {
  std::vector<Form> forms;
  for (const QualType alternative : held) {
    if (alternative->isReferenceType()) continue;
    if (std::optional<Type> part = value_type(context, alternative, within(use))) {
      forms.push_back({context.types.spell(type) + "($0)", "$0", {std::move(*part)}});
    }
  }
  return forms;
}

std::vector<Form> span_forms(Context& context, QualType type, const Use& use) {
  const std::optional<Type> buffer = buffer_type(context, type_arguments(type)[0], use, true);
  if (!buffer) return {};
  return {{context.types.spell(type) + "($0, $1)",
           "span($0, $1)",
           {*buffer, length_type(context, context.types.ast().getSizeType())}}};
}

std::vector<Form> function_object_forms(Context& context, QualType type, const Use& use) {
  const QualType result = type_arguments(type)[0]->castAs<clang::FunctionType>()->getReturnType();
  std::vector<Form> forms = callback_stand_ins(context, result, use);
  const std::string spelling = context.types.spell(type);
  for (Form& form : forms) {
    if (name_of(type) == "function") form.code = concat("heddle_large(", form.code, ")");
    form.code = is_view(type) ? concat(spelling, "(*new auto(", form.code, "))")
                              : concat(spelling, "(", form.code, ")");
  }
  if (!forms.empty() && context.fires(Rule::Setter, use.function) &&
      context.types.is_default_constructible(type))
    forms.insert(forms.begin() + 1, {spelling + "()", "nullptr", {}, kRare, true});
  return forms;
}

std::vector<Form> class_forms(Context& context, QualType type, const Use& use) {
  const Types& types = context.types;
  const std::string spelling = types.spell(type);
  const std::string name = name_of(type);
  const std::vector<QualType> arguments = type_arguments(type);
  if (name == "heddle_callback") return callback_stand_ins(context, arguments[0], use);
  if (is_string(type)) return {{spelling + "($0)", "$0", {c_string_type(purpose_of(context, type, use))}}};
  if (name == "path" && types.has_member(type, "native"))
    return {{spelling + "($0)", "$0", {c_string_type(Purpose::Path)}}};
  if ((name == "duration" || name == "time_point") && arguments.size() == 2)
    return time_forms(context, type, use);
  if (name == "pair" || name == "tuple") return tuple_forms(context, type, use);
  if (name == "variant") return wrapper_forms(context, type, arguments, use);
  if (name == "any") return wrapper_forms(context, type, {types.ast().IntTy}, use);
  if (types.is_span(type)) return span_forms(context, type, use);
  if (is_std(type, "exception_ptr"))
    return {{"std::make_exception_ptr($0)", "make_exception_ptr($0)", {integer_type(Purpose::Payload)}}};
  if (types.is_optional(type)) {
    std::vector<Form> forms = wrapper_forms(context, type, {arguments[0]}, use);
    forms.push_back({spelling + "()", "nullopt", {}, 2, true});
    return forms;
  }
  if (!arguments.empty() && arguments[0]->isFunctionProtoType() && types.has_operator(type, clang::OO_Call) &&
      !types.has_member(type, "connect")) {
    return function_object_forms(context, type, use);
  }
  if (name == "weak_ptr") return smart_pointer_forms(context, type, arguments[0], use);
  if (const QualType pointee = types.smart_pointee(type); !pointee.isNull())
    return smart_pointer_forms(context, type, pointee, use);
  if (is_std(type, "initializer_list") || types.is_iterator(type) || types.is_lock_guard(type) ||
      types.is_future(type))
    return {};
  if (const QualType element = types.container_element(type); !element.isNull() && is_std(type)) {
    return container_forms(context, type, element, use);
  }
  return object_forms(context, type, use);
}

bool is_target(Context& context, const std::string& target, QualType type, const Use& use) {
  if (!use.name.empty() && (target == use.name || target == concat(use.function, '.', use.name))) return true;
  const auto squeezed = [](std::string text) {
    std::erase(text, ' ');
    return text;
  };
  const std::string wanted = squeezed(target);
  const std::string full = squeezed(context.types.spell(type));
  return wanted == full || full.ends_with("::" + wanted) || wanted == squeezed(context.types.brief(type));
}

}  // namespace

Type integer_type(Purpose purpose) { return scalar_type(TypeKind::Integer, "int", purpose); }

Type built_type(std::string spelling, std::vector<Form> forms, Purpose purpose) {
  Type type = scalar_type(TypeKind::Built, std::move(spelling), purpose);
  type.forms = std::move(forms);
  return type;
}

std::optional<Type> configured_type(Context& context, QualType type, const Use& use, bool by_address) {
  const std::string spelling = context.types.spell(bare(type));
  std::vector<Form> forms;
  for (const ArgumentExpressions& given : context.subject.arguments) {
    // A name means a parameter of the class's own, not of whatever is built for it.
    if (!is_target(context, given.target, bare(type), use.depth == 0 ? use : Use())) continue;
    context.used_targets.insert(given.target);
    for (const std::string& expression : given.expressions) {
      const Pattern code = verbatim(expression);
      // The holder refers to an lvalue, and is the home of anything else.
      forms.push_back(
          {by_address ? concat("[] { struct Holder { decltype((", code,
                               ")) value; }; return std::addressof((new Holder{", code, "})->value); }()")
                      : concat("[]() -> ", spelling, " { return ", code, "; }()"),
           code,
           {}});
      context.reading.written_by_user.insert(forms.back().code);
    }
  }
  if (forms.empty()) return std::nullopt;
  return built_type(by_address
                        ? context.types.spell(context.types.ast().getPointerType(type.getNonReferenceType()))
                        : spelling,
                    forms);
}

std::optional<Type> value_type(Context& context, QualType type, const Use& use) {
  type = bare(type);
  if (std::optional<Type> configured = configured_type(context, type, use, false)) return configured;
  const std::string spelling = context.types.spell(type);
  std::vector<Form> forms;
  if (type->isEnumeralType()) {
    forms = enum_forms(context, type);
  } else if (type->isIntegerType() || type->isRealFloatingType()) {
    return arithmetic_type(context, type, use);
  } else if (spelling == "const char *" || spelling == "std::string") {
    return scalar_type(TypeKind::String, spelling, purpose_of(context, type, use));
  } else if (type->isNullPtrType()) {
    forms = {{"nullptr", "nullptr", {}}};
  } else if (use.depth > kMaxValueDepth) {
    return std::nullopt;
  } else if (type->isPointerType()) {
    forms = pointer_forms(context, type, use);
  } else if (const clang::CXXRecordDecl* record = context.types.record(type);
             record != nullptr && !record->isAbstract()) {
    forms = class_forms(context, type, use);
  }
  if (forms.empty()) return std::nullopt;
  return built_type(spelling, std::move(forms),
                    context.types.is_span(type) ? Purpose::Range : Purpose::Payload);
}

std::optional<Type> lasting_type(Context& context, QualType type, const Use& use) {
  type = bare(type);
  if (std::optional<Type> configured = configured_type(context, type, use, true)) return configured;
  const std::string spelling = context.types.spell(type);
  const clang::CXXRecordDecl* record = context.types.record(type);
  std::vector<Form> forms;
  if (is_std(type, "basic_ostream") || is_std(type, "basic_istream") || is_std(type, "basic_iostream")) {
    add_include(context, "<sstream>");
    forms = {{"new std::stringstream($0)", "stringstream($0)", {c_string_type(Purpose::Payload)}}};
  } else if (record != nullptr && record->isAbstract()) {
    if (std::optional<Form> form = interface_stand_in(context, type, within(use))) forms = {*form};
  } else if (std::optional<Type> value = value_type(context, type, use)) {
    forms = value->kind == TypeKind::Built ? value->forms : std::vector<Form>{{"$0", "$0", {*value}}};
  }
  if (forms.empty()) return std::nullopt;
  for (Form& form : forms) {
    if (!form.code.starts_with("new ")) form.code = on_heap(spelling, form.code);
  }
  return built_type(context.types.spell(context.types.ast().getPointerType(type)), std::move(forms));
}

std::optional<Type> buffer_type(Context& context, QualType element, const Use& use, bool filled) {
  const QualType stored = element->isVoidType() ? context.types.ast().CharTy : bare(element);
  const std::string spelling = context.types.spell(stored);
  const std::string pointer = context.types.spell(context.types.ast().getPointerType(stored));
  // The callee may know the length from elsewhere, so plain memory is given generously.
  const int size = !stored->isScalarType() ? 3 : context.types.ast().getTypeSize(stored) == 8 ? 512 : 64;
  const std::string array = concat("new ", spelling, "[", size, "]");
  if (!filled && context.types.is_default_constructible(stored))
    return built_type(pointer, {{array + "()", use.name.empty() ? "buffer" : use.name, {}}}, Purpose::Buffer);
  const std::optional<Type> part = value_type(context, stored, within(use, "value"));
  if (!part) return std::nullopt;
  return built_type(pointer, {{array + "{$*}", "{$*}", std::vector<Type>(3, *part)}}, Purpose::Buffer);
}

std::optional<Type> range_type(Context& context, QualType element, const Use& use) {
  const std::optional<Type> buffer = buffer_type(context, element, use, true);
  if (!buffer) return std::nullopt;
  const Form& three = buffer->forms.front();
  const std::string make = add_helper(
      context, "range", "",
      "template <class T>\nstd::pair<T*, T*> $0(T* first, int count) {\n  return {first, first + count};\n}");
  return built_type(concat("std::pair<", buffer->spelling, ", ", buffer->spelling, ">"),
                    {{concat(make, "(", three.code, ", 3)"), three.display, three.parts},
                     {concat(make, "(", three.code, ", 1)"), "{$0}", {three.parts.front()}}},
                    Purpose::Range);
}

Type length_type(Context& context, QualType type) {
  const std::string spelling = context.types.spell(bare(type));
  std::vector<Form> forms;
  for (const uint32_t length : {1, 2, 3, 0}) {
    forms.push_back({.code = concat("static_cast<", spelling, ">(", length, ")"),
                     .display = std::to_string(length),
                     .parts = {},
                     .weight = length == 0 ? kRare : 4,
                     .length = length});
  }
  return built_type(spelling, std::move(forms), Purpose::Length);
}

}  // namespace heddle
