// Objects of other classes, and stand-ins for what the user of a class has to supply.

#include <algorithm>

#include "clang/AST/CXXInheritance.h"
#include "frontend/ast/context.h"
#include "scenario/spelling.h"
#include "scenario/values.h"
#include "support/text.h"
#include "support/words.h"

namespace heddle {
namespace {

constexpr size_t kMaxObjectForms = 4;
constexpr size_t kMaxFields = 16;

std::optional<Form> aggregate_form(Context& context, QualType type, const Use& use) {
  const clang::CXXRecordDecl& record = *context.types.record(type);
  if (!record.isAggregate() || record.isUnion() || record.getNumBases() > 0) return std::nullopt;
  Form form{context.types.spell(type) + "{$*}", name_of(type) + "{$*}", {}};
  for (const clang::FieldDecl* field : record.fields()) {
    // Links and buffers are left empty: a length beside a pointer would have to fit it.
    const QualType held = field->getType();
    if (held->isReferenceType() || held->isPointerType() || held->isArrayType()) break;
    if (field->isBitField() || form.parts.size() == kMaxFields ||
        !context.types.is_movable(held.getUnqualifiedType()))
      break;
    std::optional<Type> part = value_type(
        context, held, {field->getNameAsString(), use.function, use.in_constructor, use.depth + 1});
    if (!part) break;
    form.parts.push_back(std::move(*part));
  }
  return form;
}

// A token that is made from the object under test, as in `Token(queue)`.
bool takes_only_subject(const Context& context, const clang::FunctionDecl& constructor) {
  if (constructor.getNumParams() != 1 || !constructor.getParamDecl(0)->getType()->isLValueReferenceType())
    return false;
  const QualType type = bare(constructor.getParamDecl(0)->getType());
  if (!type->isDependentType()) return context.types.same(type, context.self);
  const auto* written = type->getAs<clang::TemplateSpecializationType>();
  const clang::TemplateDecl* pattern =
      written == nullptr ? nullptr : written->getTemplateName().getAsTemplateDecl();
  return pattern != nullptr && pattern->getNameAsString() == name_of(context.self);
}

// One form with every argument, and one with only those that have no default.
void add_call_forms(Context& context, const Callee& callee, const Form& call, const Use& use,
                    std::vector<Form>& forms) {
  Operation operation;
  if (!read_parameters(context, callee, use.depth + 1, operation).empty() || operation.takes_object) return;
  for (size_t count = operation.required;; count = operation.parameters.size()) {
    Form form;
    std::vector<std::string> arguments;
    for (size_t i = 0; i < count; ++i) {
      const Parameter& parameter = operation.parameters[i];
      // A part is an expression, so it may be used only once.
      if (std::ranges::count(parameter.pass, '$') != 1) return;
      arguments.push_back(fill_holes(parameter.pass, {concat('$', i)}));
      form.parts.push_back(parameter.type);
    }
    form.code = concat(call.code, "(", join(arguments, ", "), ")");
    form.display = call.display + "($*)";
    if (forms.size() < kMaxObjectForms) forms.push_back(std::move(form));
    if (count == operation.parameters.size()) return;
  }
}

void add_factory_forms(Context& context, QualType type, const Use& use, std::vector<Form>& forms) {
  for (clang::CXXMethodDecl* method : context.types.record(type)->methods()) {
    if (!method->isStatic() || method->getAccess() != clang::AS_public || method->isDeleted()) continue;
    if (method->getReturnType()->isReferenceType() || !context.types.same(method->getReturnType(), type))
      continue;
    const std::string name = "::" + method->getNameAsString();
    add_call_forms(context, callees_of(context, *method).front(),
                   {context.types.spell(type) + name, name_of(type) + name, {}}, use, forms);
  }
}

// A statement that returns something harmless.
std::optional<std::string> plain_return(Context& context, QualType type, const Use& use) {
  if (type->isVoidType()) return "";
  const Use inner{"", "", false, use.depth + 2};
  const std::optional<Type> value =
      type->isReferenceType() ? lasting_type(context, type, inner) : value_type(context, type, inner);
  if (!value) return type->isReferenceType() ? std::nullopt : std::optional<std::string>(" return {};");
  const std::string code = verbatim(value_code(*value, plain_value(*value)));
  return concat(" return ", type->isReferenceType() ? "*" : "", code, ";");
}

// "(T0 p0, T1 p1)" and ", p0, p1".
std::pair<std::string, std::string> parameter_list(const Context& context,
                                                   const clang::FunctionProtoType& function) {
  std::vector<std::string> declarations;
  std::string names;
  for (const QualType type : function.param_types()) {
    names += concat(", p", declarations.size());
    declarations.push_back(concat(context.types.spell(type), " p", declarations.size()));
  }
  return {concat("(", join(declarations, ", "), ")"), names};
}

// A function whose answer matters may be asked again, or in vain, by a correct class: a loop round a
// compare-exchange does so. Its calls are not part of the result.
bool is_noted(const Context& context, const Use& use) {
  return !context.fires(Rule::RepeatedCallback, concat(use.function, '_', use.name));
}

// A method that hands the guarded value to a function in order to have it changed. A constant function would
// hide a lost update, and a write under a reader's lock.
bool is_update(const Context& context, const Use& use) {
  const std::vector<std::string> words = words_of(use.function);
  return !use.in_constructor && !words.empty() &&
         (context.fires(Rule::UpdateFunction, words.front(), use.function) ||
          context.fires(Rule::UpdateUnderLock, use.function));
}

std::optional<std::string> override_of(Context& context, const clang::CXXMethodDecl& method,
                                       const std::string& label, const Use& use) {
  const auto& function = *method.getType()->castAs<clang::FunctionProtoType>();
  const QualType result = method.getReturnType();
  const std::optional<std::string> answer = plain_return(context, result, use);
  if (!answer) return std::nullopt;
  const auto [parameters, names] = parameter_list(context, function);
  const std::string name = method.getNameAsString();
  const bool noted = !method.isConst() && (result->isVoidType() || result->isBooleanType()) &&
                     is_noted(context, {"", name, false, 0});
  // Reading `id` shows a call on a stand-in that has been destroyed.
  const std::string body = noted ? concat(" heddle_note(0, \"", label, "\", id, \".", name, "\"", names, ");")
                                 : " static_cast<void>(id + 0);";
  return concat("  ", context.types.spell(result), " ", name, parameters, method.isConst() ? " const" : "",
                method.getRefQualifier() == clang::RQ_LValue ? " &" : "", " noexcept override {", body,
                *answer, " }\n");
}

Form stand_in(Pattern code, Pattern display, std::vector<Type> parts) {
  return {.code = std::move(code),
          .display = std::move(display),
          .parts = std::move(parts),
          .role = Form::Role::StandIn};
}

std::optional<Form> plain_callback(Context& context, QualType result, const Use& use) {
  const Type id = integer_type(Purpose::Payload);
  if (result->isVoidType() && is_update(context, use))
    return Form{"heddle_adding(heddle_callback<void>($0, false))", "adding($0)", {id}};
  if (result->isVoidType())
    return stand_in(concat("heddle_callback<void>($0, ", is_noted(context, use) ? "true" : "false", ")"),
                    "callback($0)", {id});
  if (result->isReferenceType()) return std::nullopt;
  const std::optional<Type> answer = value_type(context, result, {"value", "", false, use.depth + 1});
  if (!answer) return std::nullopt;
  if (!context.types.is_copyable(bare(result))) {
    return Form{concat("[](...) { return ", verbatim(value_code(*answer, plain_value(*answer))), "; }"),
                "callback()",
                {}};
  }
  const std::string type = concat("heddle_callback<", answer->spelling, ">");
  if (result->isBooleanType() && is_update(context, use))
    return Form{concat("heddle_adding(", type, "($1, $0, false))"), "adding($0, $1)", {id, *answer}};
  if (result->isArithmeticType() && is_update(context, use))
    return Form{concat("heddle_adding(", type, "(0, $0, false))"), "adding($0)", {id}};
  if (result->isBooleanType() || !is_noted(context, use))
    return Form{type + "($0, 0, false)", "returning($0)", {*answer}};
  return stand_in(type + "($1, $0, true)", "callback($0, $1)", {id, *answer});
}

std::vector<Form> constructed_forms(Context& context, QualType type, const Use& use) {
  const Types& types = context.types;
  const Form call{types.spell(type), name_of(type), {}};
  if (types.same(type, context.self)) return {};
  // The library's other classes reach outside the process, or start threads.
  if (is_std(type) && !types.has_member(type, "what") && !is_std(type, "error_code")) {
    if (!types.is_default_constructible(type)) return {};
    return {{call.code + "()", call.display + "()", {}}};
  }
  if (std::optional<Form> form = aggregate_form(context, type, use)) return {*form};

  std::vector<Form> forms;
  for (clang::NamedDecl* constructor : types.constructors(type)) {
    if (takes_only_subject(context, *constructor->getAsFunction())) {
      if (use.in_constructor) return {};
      return {{.code = call.code + "($o)",
               .display = call.display + "($o)",
               .parts = {},
               .role = Form::Role::Token}};
    }
    // A template is a guess, and only a last resort.
    if (forms.size() >= kMaxObjectForms ||
        (llvm::isa<clang::FunctionTemplateDecl>(constructor) && forms.size() > 1))
      break;
    const std::vector<Callee> callees = callees_of(context, *constructor);
    if (!callees.empty()) add_call_forms(context, callees.front(), call, use, forms);
  }
  if (forms.empty()) add_factory_forms(context, type, use, forms);
  return forms;
}

// The same object, with a stand-in for each function that it points to. Nothing if it points to none.
std::optional<Form> with_functions(Context& context, QualType type, Form form, const Use& use) {
  std::string assignments;
  std::vector<std::string> fields;
  for (const clang::FieldDecl* field : context.types.record(type)->fields()) {
    const auto* function = field->getType()->isFunctionPointerType()
                               ? field->getType()->getPointeeType()->getAs<clang::FunctionProtoType>()
                               : nullptr;
    if (function == nullptr || field->getAccess() != clang::AS_public || field->getType().isConstQualified())
      continue;
    const std::string name = field->getNameAsString();
    const std::optional<Form> pointer =
        function_stand_in(context, *function, {name, use.function, false, use.depth + 1});
    if (!pointer) continue;
    assignments += concat("made.", name, " = ", pointer->code, "; ");
    fields.push_back(concat('.', name, " = ", pointer->display));
  }
  if (fields.empty()) return std::nullopt;
  return stand_in(concat("[&] { auto made = ", form.code, "; ", assignments, "return made; }()"),
                  concat(form.display, "{", join(fields, ", "), "}"), std::move(form.parts));
}

// The same options, but such that what they open is created if it is missing.
std::optional<Form> with_creation(Context& context, QualType type, Form form) {
  std::string assignments;
  std::vector<std::string> fields;
  for (const clang::FieldDecl* field : context.types.record(type)->fields()) {
    const std::string name = field->getNameAsString();
    if (field->getAccess() != clang::AS_public || !field->getType()->isBooleanType() ||
        field->getType().isConstQualified() || !context.fires(Rule::CreateOption, name))
      continue;
    assignments += concat("made.", name, " = true; ");
    fields.push_back(concat('.', name, " = true"));
  }
  if (fields.empty()) return std::nullopt;
  form.code = concat("[&] { auto made = ", form.code, "; ", assignments, "return made; }()");
  form.display = concat(form.display, "{", join(fields, ", "), "}");
  return form;
}

}  // namespace

std::vector<Form> opaque_pointer_forms(Context& context, QualType pointee, const Use& use) {
  std::vector<Form> forms;
  for (clang::NamedDecl* declaration :
       use.in_constructor ? free_functions(context) : std::vector<clang::NamedDecl*>()) {
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    if (function == nullptr || !function->getReturnType()->isPointerType() ||
        !context.types.same(function->getReturnType()->getPointeeType(), pointee) ||
        context.types.same(pointee, context.self) ||
        !context.fires(Rule::OpaqueMaker, function->getNameAsString()))
      continue;
    for (const Callee& callee : callees_of(context, *declaration))
      add_call_forms(context, callee, {function->getQualifiedNameAsString(), callee.name, {}}, use, forms);
  }
  return forms;
}

std::vector<Form> object_forms(Context& context, QualType type, const Use& use) {
  std::vector<Form> forms = constructed_forms(context, type, use);
  if (forms.empty() || !context.types.is_movable(type)) return forms;
  if (use.in_constructor) {
    if (std::optional<Form> creating = with_creation(context, type, forms.front()))
      forms.insert(forms.begin(), *creating);
    return forms;
  }
  for (size_t index = 0, count = forms.size(); index < count; ++index) {
    std::optional<Form> filled = with_functions(context, type, forms[index], use);
    if (!filled) break;
    // A null function fails only when it is called, which on a thread of the class's own may be by chance.
    forms[index].weight = 0;
    forms.push_back(std::move(*filled));
  }
  return forms;
}

std::optional<Form> interface_stand_in(Context& context, QualType type, const Use& use) {
  constexpr int kMaxStandInDepth = 5;
  if (use.depth > kMaxStandInDepth) return std::nullopt;
  const std::string base = context.types.spell(type);
  const std::string label = name_of(type);
  std::string code = concat("struct $0 : ", base, " {\n  explicit $0(int number) : id(number) {}\n");
  clang::CXXFinalOverriderMap overriders;
  context.types.record(type)->getFinalOverriders(overriders);
  std::set<std::string> written;
  for (const auto& [virtual_method, by_subobject] : overriders) {
    const clang::CXXMethodDecl& method = *by_subobject.begin()->second.front().Method;
    if (!method.isPureVirtual() || llvm::isa<clang::CXXDestructorDecl>(method)) continue;
    const std::optional<std::string> line = override_of(context, method, label, use);
    if (!line) return std::nullopt;
    if (written.insert(*line).second) code += *line;
  }
  const std::string name = add_helper(context, "stand_in", base, code + "  int id;\n};");
  return stand_in(name + "($0)", label + "($0)", {integer_type(Purpose::Payload)});
}

std::vector<Form> callback_stand_ins(Context& context, QualType result, const Use& use) {
  const std::optional<Form> plain = plain_callback(context, result, use);
  if (!plain) return {};
  if (use.depth > 0 || use.in_constructor) return {*plain};
  Type steps;
  steps.kind = TypeKind::Steps;
  steps.spelling = "heddle_harness::Steps";
  Form calling = {"heddle_callback<void>(0, false)", "[&] { $0 }", {steps}, 0, false, Form::Role::Calling};
  Form throwing = {calling.code, "[&] { throw exception(); }", {}, 0, false, Form::Role::Throwing};
  if (!result->isVoidType()) {
    const std::optional<Type> answer = value_type(context, result, {"value", "", false, use.depth + 1});
    if (!answer || !context.types.is_copyable(bare(result))) return {*plain};
    const std::string type = concat("heddle_callback<", answer->spelling, ">");
    calling.code = type + "($1, 0, false)";
    calling.display = "[&] { $0 return $1; }";
    calling.parts.push_back(*answer);
    throwing.code = concat(type, "(", verbatim(value_code(*answer, plain_value(*answer))), ", 0, false)");
  }
  calling.code = concat("heddle_acting(", calling.code, ", $0)");
  throwing.code = concat("heddle_acting(", throwing.code, ", heddle_throw)");
  if (!context.types.ast().getLangOpts().CXXExceptions) return {*plain, calling};
  return {*plain, calling, throwing};
}

std::optional<Form> function_stand_in(Context& context, const clang::FunctionProtoType& function,
                                      const Use& use) {
  const QualType result = function.getReturnType();
  // Such a function has a meaning that a constant cannot stand in for.
  if (function.isVariadic() || result->isPointerType() || context.fires(Rule::Comparator, use.name))
    return std::nullopt;
  const std::optional<std::string> answer = plain_return(context, result, use);
  if (!answer) return std::nullopt;
  const auto [parameters, names] = parameter_list(context, function);
  const std::string note = result->isVoidType() && is_noted(context, use)
                               ? concat(" heddle_note(0, \"function\", 1, \"\"", names, ");")
                               : "";
  const std::string code =
      concat(context.types.spell(result), " $0", parameters, " noexcept {", note, *answer, " }");
  return stand_in("&" + add_helper(context, "function", code, code), "function", {});
}

}  // namespace heddle
