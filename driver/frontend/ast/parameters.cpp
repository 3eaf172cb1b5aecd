// How each parameter of a function is filled and passed. Whatever is passed must be valid for the callee, and
// belong to this call alone.

#include <algorithm>

#include "frontend/ast/context.h"
#include "support/text.h"

namespace heddle {
namespace {

bool holds_objects(const Type& type) {
  return type.contains([](const Type& part) { return part.resource == kObject; });
}

bool is_alias(QualType type, const clang::TypedefNameDecl& wanted) {
  const auto* alias = type->getAs<clang::TypedefType>();
  return alias != nullptr &&
         (clang::declaresSameEntity(alias->getDecl(), &wanted) || is_alias(alias->desugar(), wanted));
}

// A table of operations, which a zeroed struct cannot stand in for.
bool holds_functions(const clang::CXXRecordDecl* record) {
  return record != nullptr && record->isAggregate() &&
         std::ranges::any_of(record->fields(), [](const clang::FieldDecl* field) {
           return field->getType()->isFunctionPointerType();
         });
}

bool ends_with_format(const clang::FunctionDecl& function) {
  if (!function.isVariadic() || function.param_empty()) return false;
  const auto* format = function.getAttr<clang::FormatAttr>();
  const QualType pointee = function.parameters().back()->getType()->getPointeeType();
  return !pointee.isNull() && pointee->isCharType() && pointee.isConstQualified() &&
         (format == nullptr || format->getType()->getName().contains("printf"));
}

// The declaration that a template was instantiated from, or another of the same function, may have the name.
std::string parameter_name(const clang::FunctionDecl& function, unsigned index) {
  for (const clang::FunctionDecl* declaration : function.redecls()) {
    const llvm::StringRef name = declaration->getParamDecl(index)->getName().ltrim('_');
    if (!name.empty()) return name.str();
  }
  return "";
}

bool is_length_parameter(const Context& context, const clang::FunctionDecl& function, unsigned index) {
  const QualType type = bare(function.getParamDecl(index)->getType());
  return type->isIntegerType() && !type->isBooleanType() && !type->isEnumeralType() && !is_character(type) &&
         (context.rules.matches(Rule::Length, parameter_name(function, index)) ||
          context.rules.matches(Rule::LengthType, alias_names(type)));
}

class ParameterReader {
 public:
  ParameterReader(Context& context, const Callee& callee, int depth, Operation& operation)
      : context_(context),
        types_(context.types),
        callee_(callee),
        function_(*callee.function),
        depth_(depth),
        operation_(operation),
        constructs_(depth > 0 || operation.kind == OperationKind::Constructor),
        end_(function_.getNumParams() - (callee.ends_with_object ? 1 : 0)) {}

  std::string read() {
    const unsigned required = function_.getMinRequiredArguments();
    for (next_ = callee_.first_parameter; next_ < end_;) {
      const bool optional = next_ >= required;
      const QualType type = type_at(next_);
      const std::string name = name_at(next_);
      const size_t before = operation_.parameters.size();
      if (optional && keeps_default(type)) break;
      if (!read_next()) {
        operation_.parameters.resize(before);
        if (optional) break;
        return reason_.empty()
                   ? concat("cannot build a ", types_.brief(type), name.empty() ? "" : " for ", name)
                   : reason_;
      }
      if (!optional) operation_.required = static_cast<uint32_t>(operation_.parameters.size());
    }
    for (Parameter& parameter : operation_.parameters) {
      operation_.takes_object = operation_.takes_object || holds_objects(parameter.type);
      // A literal has a type of its own, which could choose another overload.
      const bool is_literal = parameter.type.kind != TypeKind::Built && parameter.type.spelling != "int";
      if (callee_.needs_exact_types && is_literal) parameter.is_plain = false;
    }
    return "";
  }

 private:
  QualType type_at(unsigned index) const { return function_.getParamDecl(index)->getType(); }

  std::string name_at(unsigned index) const { return parameter_name(function_, index); }

  Use use_at(unsigned index) const {
    return {name_at(index), callee_.name, operation_.kind == OperationKind::Constructor, depth_};
  }

  // Allocators, hashes and memory orders are best left as they are.
  bool keeps_default(QualType type) const {
    const clang::CXXRecordDecl* record = types_.record(bare(type));
    return (record != nullptr && record->isEmpty()) ||
           context_.fires(Rule::DefaultArgument, name_of(bare(type)));
  }

  bool is_length(unsigned index) const {
    return index < end_ && is_length_parameter(context_, function_, index);
  }

  bool add(std::optional<Type> type, Pattern pass, bool is_plain) {
    if (!type) return false;
    operation_.parameters.push_back({name_at(next_), std::move(*type), std::move(pass), is_plain, false, ""});
    ++next_;
    return true;
  }

  bool read_next() {
    const QualType type = type_at(next_);
    const QualType held = bare(type);
    const Use use = use_at(next_);
    const bool by_address = type->isLValueReferenceType() && held->isRecordType();
    if (std::optional<Type> configured = configured_type(context_, type, use, by_address)) {
      return by_address ? add(configured, "*$0", false) : add(configured, pass_of(type), false);
    }
    if (next_ + 1 == function_.getNumParams() && ends_with_format(function_)) {
      // Without the attribute, this may be the first of a list of strings that ends with null.
      return add(value_type(context_, type, use),
                 function_.hasAttr<clang::FormatAttr>() ? R"("%s", $0)" : R"("%s", $0, nullptr)", true);
    }
    if (depth_ == 0 && !constructs_) {
      if (std::optional<Type> handle = handle_type(context_, type, use)) return read_handle(type, *handle);
      if (read_resource_array(held)) return true;
    }
    if (context_.may_reach_outside && held->isSpecificBuiltinType(clang::BuiltinType::Int) &&
        context_.fires(Rule::Descriptor, concat(use.name, '_', alias_names(held)))) {
      return add(
          built_type("int", {{"heddle_file()", "new_file()", {}}, {"heddle_socket()", "new_socket()", {}}}),
          pass_of(type), true);
    }
    if (context_.may_reach_outside && held->isIntegerType() &&
        context_.fires(Rule::OutsideNumber, concat(use.name, '_', alias_names(held)))) {
      reason_ = concat("no value is safe for ", use.name, ", which names something outside the process");
      return false;
    }
    if (points_to_subject(context_, held) ||
        is_subject(context_, held->isPointerType() ? held->getPointeeType() : held))
      return read_object(type);
    if (types_.is_iterator(held) && !held->isPointerType()) {
      reason_ = "it takes an iterator, which another thread could invalidate";
      return false;
    }
    if (is_std(held, "initializer_list")) return read_list(held);
    if (const clang::ConstantArrayType* array =
            types_.ast().getAsConstantArrayType(type.getNonReferenceType()))
      return read_array(type, *array);
    if (held->isPointerType() && !type->isReferenceType() && !is_element(type)) return read_pointer(held);
    if (type->isLValueReferenceType()) return read_reference(type);
    if (depth_ == 0 && is_length(next_) && deals_in_blocks()) return read_block_size(held);
    return add(value_type(context_, held, use), pass_of(type), true);
  }

  // Until probes know better, a call has its handle to itself.
  bool read_handle(QualType type, const Type& handle) {
    const QualType held = bare(type);
    const bool is_taken = held->isRecordType() && !type->isLValueReferenceType();
    const bool is_moved = is_taken && (type->isRValueReferenceType() || !types_.is_copyable(held) ||
                                       !types_.smart_pointee(held).isNull());
    Protocol& protocol = operation_.protocol;
    protocol.use_is_certain |= is_moved;
    protocol.use = std::max(protocol.use, is_moved ? HandleUse::Ends : HandleUse::Owns);
    return add(handle, is_taken && !is_moved ? "$0" : pass_of(type), false);
  }

  // One value fills the pointer and the length, since they must agree.
  bool read_resource_array(QualType type) {
    if (!type->isPointerType() || !is_length(next_ + 1)) return false;
    const QualType element = bare(type->getPointeeType());
    const bool has_objects = is_object_array(context_, function_, next_);
    std::optional<Type> part = has_objects ? std::optional(object_type(context_)) : std::nullopt;
    // An array that the callee fills is an output.
    if (!has_objects && element->isScalarType() && type->getPointeeType().isConstQualified())
      part = handle_type(context_, element, use_at(next_));
    if (!part) return false;
    if (has_objects) context_.note(Rule::ArrayOrMaker, callee_.name);
    if (!has_objects) operation_.protocol.use = std::max(operation_.protocol.use, HandleUse::Owns);

    const std::string spelling = types_.spell(element);
    const std::string pair = concat("std::pair<", spelling, "*, int>");
    std::vector<Form> forms;
    std::vector<std::string> elements;
    for (const uint32_t weight : {2, 4}) {
      const std::string hole = concat('$', elements.size());
      elements.push_back(has_objects ? concat("std::addressof(", hole, ")") : hole);
      forms.push_back(
          {.code = concat(pair, "(new ", spelling, "[2]{", join(elements, ", "), "}, ", elements.size(), ")"),
           .display = "{$*}",
           .parts = std::vector(elements.size(), *part),
           .weight = weight,
           .role = Form::Role::Array});
    }
    add(built_type(pair, std::move(forms)), "$0.first, $0.second", false);
    operation_.parameters.back().fills = 2;
    ++next_;
    return true;
  }

  Pattern pass_of(QualType type) const {
    if (!type->isLValueReferenceType()) return type->isScalarType() ? "$0" : "std::move($0)";
    const bool needs_const = callee_.needs_exact_types && type.getNonReferenceType().isConstQualified();
    return needs_const ? concat("static_cast<", types_.spell(type), ">($0)") : "$0";
  }

  // A pointer that is the element of a container of pointers, and not a place to read or write.
  bool is_element(QualType type) const {
    const auto* substituted = type->getAs<clang::SubstTemplateTypeParmType>();
    return substituted != nullptr && llvm::isa<clang::CXXRecordDecl>(substituted->getAssociatedDecl());
  }

  // An allocator must be given back the size that it was asked for.
  bool deals_in_blocks() const {
    return std::ranges::any_of(context_.products, [&](const Product& product) {
      if (!product.type->isPointerType()) return false;
      const auto takes = [&](const clang::ParmVarDecl* parameter) {
        return types_.same(parameter->getType(), product.type);
      };
      return (types_.same(function_.getReturnType(), product.type) ||
              std::ranges::any_of(function_.parameters(), takes)) &&
             context_.fires(Rule::Allocator, callee_.name);
    });
  }

  bool read_block_size(QualType type) {
    Type size = length_type(context_, type);
    size.forms.resize(1);
    return add(size, "$0", true);
  }

  bool read_object(QualType type) {
    if (constructs_) return false;
    if (!type->isPointerType() && !type->isLValueReferenceType()) {
      reason_ =
          "it takes a whole object by value, and no class promises that a copy or a move is thread-safe";
      return false;
    }
    return add(object_type(context_), bare(type)->isPointerType() ? "std::addressof($0)" : pass_of(type),
               false);
  }

  bool read_list(QualType type) {
    std::optional<Type> buffer = buffer_type(context_, type_arguments(type)[0], use_at(next_), true);
    return add(buffer, types_.spell(type) + "{$0[0], $0[1], $0[2]}", false) && mark_as_range();
  }

  bool read_array(QualType type, const clang::ConstantArrayType& array) {
    const bool fits = array.getZExtSize() <= (array.getElementType()->isScalarType() ? 64 : 3);
    const std::string pointer = types_.spell(types_.ast().getPointerType(type.getNonReferenceType()));
    return fits && add_buffer(array.getElementType(), concat("*reinterpret_cast<", pointer, ">($0)"));
  }  // The buffer that was added last has a length that no argument gives.
  bool mark_as_range() {
    operation_.parameters.back().type.purpose = Purpose::Range;
    return true;
  }

  bool is_input(QualType pointee) const {
    return pointee.isConstQualified() || constructs_ ||
           (context_.rules.has(Rule::InputPointer) && fits(Rule::InputPointer, callee_.name, name_at(next_)));
  }

  // For an input, which the callee may be free to write to.
  void note_unshown(QualType pointee) const {
    if (!pointee.isConstQualified() && !constructs_ && !pointee->isVoidType())
      context_.note(Rule::InputPointer, callee_.name);
  }

  // The class's own threads could go on writing to an output after the call.
  void show_output(QualType type, const std::string& expression) {
    Parameter& parameter = operation_.parameters.back();
    bool borrows = false;
    const std::string statement = show_statement(context_, type, expression, borrows);
    if (statement.empty() || borrows || constructs_) return;
    if (context_.model().owns_threads && context_.fires(Rule::DeferredOutput, callee_.name)) return;
    parameter.show = concat("out.next(); out.add(\"", parameter.name.empty() ? "out" : parameter.name,
                            " = \"); ", statement);
  }

  bool add_buffer(QualType element, const Pattern& pass) {
    const bool input = is_input(element);
    if (!add(buffer_type(context_, element, use_at(next_), input), pass, false)) return false;
    if (input) {
      note_unshown(element);
      return true;
    }
    Parameter& parameter = operation_.parameters.back();
    parameter.is_output = parameter.type.forms[0].parts.empty();
    show_output(element->isVoidType() ? types_.ast().CharTy : element, "$0[i]");
    // Elements past the count that was returned may have been used as scratch.
    const bool counted =
        function_.getReturnType()->isUnsignedIntegerType() && !function_.getReturnType()->isBooleanType();
    if (!parameter.show.empty()) {
      parameter.show = concat("for (unsigned i = 0; i < 3", counted ? " && i < result" : "", "; ++i) { ",
                              parameter.show, " }");
    }
    return true;
  }

  bool read_pointer(QualType type) {
    const QualType pointee = type->getPointeeType();
    const Use use = use_at(next_);
    const std::string cast = concat("static_cast<", types_.spell(type), ">");
    const bool plain_data =
        pointee->isVoidType() || types_.is_self_contained(pointee) || pointee->isPointerType();
    const bool is_iterator =
        context_.fires(Rule::RangeType, alias_names(type)) || context_.fires(Rule::RangeStart, use.name);
    if (types_.same(pointee, types_.ast().getFILEType().isNull() ? type : types_.ast().getFILEType()))
      return add(built_type(types_.spell(type), {{R"(::fdopen(heddle_file(), "r+"))", "new_stream()", {}}}),
                 "$0", true);
    if (pointee->isFunctionType() || (!plain_data && !is_iterator)) return read_lasting_pointer(type);

    if (is_iterator && next_ + 1 < end_ && types_.same(type, type_at(next_ + 1))) {
      const bool added = is_input(pointee) ? add(range_type(context_, pointee, use),
                                                 concat(cast, "($0.first), ", cast, "($0.second)"), false)
                                           : add_buffer(pointee, concat(cast, "($0), ", cast, "($0 + 3)")) &&
                                                 mark_as_range();
      if (!added) return false;
      ++next_;
      operation_.parameters.back().fills = 2;
      return true;
    }
    const auto is_array = [](const Parameter& earlier) { return earlier.type.has_form(Form::Role::Array); };
    // It may have an element for each of the array's.
    if (!pointee->isVoidType() && !is_length(next_ + 1) &&
        std::ranges::any_of(operation_.parameters, is_array))
      return add_buffer(pointee, cast + "($0)");
    if (is_length(next_ + 1) || is_iterator) {
      if (!add_buffer(pointee, cast + "($0)")) return false;
      if (!is_length(next_)) return mark_as_range();
      context_.note(Rule::Length, context_.method);
      while (is_length(next_)) add(length_type(context_, type_at(next_)), "$0", false);
      return true;
    }
    if (pointee->isVoidType())
      return is_input(pointee) || !context_.fires(Rule::OutputBuffer, use.name)
                 ? read_lasting_pointer(type)
                 : add_buffer(pointee, cast + "($0)");
    if (is_character(pointee)) {
      if (pointee.isConstQualified()) return add(value_type(context_, type, use), "$0", true);
      return add_buffer(pointee, "$0");
    }
    if (!is_input(pointee)) return read_output(pointee, "$0");
    // As for a message of failure, which may be freed first.
    if (constructs_ && pointee->isPointerType() && !pointee.isConstQualified() &&
        !pointee->getPointeeType().isConstQualified())
      return add(blank_type(pointee), "$0", false);
    note_unshown(pointee);
    return pointee->isScalarType() ? add(lasting_type(context_, pointee, use), cast + "($0)", false)
                                   : read_lasting_pointer(type);
  }

  bool read_lasting_pointer(QualType type) {
    const clang::ParmVarDecl& parameter = *function_.getParamDecl(next_);
    std::optional<Type> pointer = value_type(context_, type, use_at(next_));
    // A function that the class can do without, such as one that frees an element.
    if (!pointer && type->isFunctionPointerType() && constructs_ &&
        context_.fires(Rule::Allocator, parameter.getName())) {
      pointer = built_type(types_.spell(type), {{"nullptr", "nullptr", {}, 1, true}});
    }
    // Null commonly asks for the default operations. A constructor that crashes on it is not kept.
    if (pointer && constructs_ && holds_functions(types_.record(type->getPointeeType())))
      pointer->forms.insert(pointer->forms.begin(),
                            {concat("static_cast<", pointer->spelling, ">(nullptr)"), "nullptr", {}});
    if (pointer && !constructs_) offer_shared_struct(context_, type->getPointeeType(), *pointer);
    return add(pointer, "$0", true);
  }

  Type blank_type(QualType type) const {
    const std::string name = name_at(next_);
    return built_type(types_.spell(types_.ast().getPointerType(type)),
                      {{concat("new ", types_.spell(type), "()"), name.empty() ? "out" : name, {}}});
  }

  // `pass` takes a pointer to it. It is on the heap, in case the callee keeps its address.
  bool read_output(QualType type, const Pattern& pass) {
    type = bare(type);
    const Use use = use_at(next_);
    const bool input = is_input(type);
    const bool blank = !input && types_.is_default_constructible(type);
    std::optional<Type> storage = blank ? blank_type(type) : lasting_type(context_, type, use);
    if (!add(storage, pass, false)) return false;
    operation_.parameters.back().is_output = blank;
    // What was handed over may have been moved from, or be in use by another call.
    if (!input || fits(Rule::SwappedPointer, callee_.name)) {
      show_output(type, "(*$0)");
    } else {
      note_unshown(type);
    }
    return true;
  }

  bool may_keep_references() const {
    const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&function_);
    return constructor != nullptr &&
           std::ranges::any_of(constructor->getParent()->fields(), [](const clang::FieldDecl* field) {
             const QualType type = field->getType();
             return type->isReferenceType() || is_view(type) ||
                    (type->isPointerType() && type->getPointeeType().isConstQualified());
           });
  }

  bool is_unused_and_incomplete(QualType type) const {
    const clang::FunctionDecl* pattern = function_.getTemplateInstantiationPattern();
    const clang::FunctionDecl* definition = (pattern != nullptr ? pattern : &function_)->getDefinition();
    return type->isRecordType() && types_.record(type) == nullptr && definition != nullptr &&
           next_ < definition->getNumParams() && !definition->getParamDecl(next_)->isReferenced();
  }

  Type any_address(QualType type) const {
    const std::string pointer = types_.spell(types_.ast().getPointerType(type));
    return built_type(
        pointer, {{concat("static_cast<", pointer, ">(heddle_harness::item(0))"), name_of(type) + "()", {}}});
  }

  bool read_reference(QualType type) {
    const QualType referee = type.getNonReferenceType();
    const QualType held = bare(type);
    const Use use = use_at(next_);
    const bool is_value = held->isScalarType() || types_.is_self_contained(held) ||
                          !types_.smart_pointee(held).isNull() || (is_std(held) && types_.is_movable(held)) ||
                          name_of(held) == "heddle_callback";
    if (is_value && !referee.isConstQualified() && name_of(held) != "heddle_callback")
      return read_output(held, "*$0");
    if (is_value && referee.isConstQualified() && !may_keep_references()) {
      return add(value_type(context_, held, use), pass_of(type), !callee_.needs_exact_types);
    }
    std::optional<Type> pointer =
        is_unused_and_incomplete(held) ? any_address(held) : lasting_type(context_, held, use);
    if (pointer && !constructs_) offer_shared_struct(context_, held, *pointer);
    return add(pointer, concat("static_cast<", types_.spell(type), ">(*$0)"), false);
  }

  Context& context_;
  const Types& types_;
  const Callee& callee_;
  const clang::FunctionDecl& function_;
  int depth_;
  Operation& operation_;
  bool constructs_;
  unsigned end_;  // Of the parameters that get a value.
  unsigned next_ = 0;
  std::string reason_;
};

}  // namespace

bool is_subject(const Context& context, QualType type) {
  if (context.types.same(type, context.self)) return true;
  const clang::CXXRecordDecl* base = context.types.record(type);
  return base != nullptr && context.record != nullptr && !base->isAbstract() && !base->isEmpty() &&
         context.record->isDerivedFrom(base);
}

bool points_to_subject(const Context& context, QualType type) {
  if (!type->isPointerType() && !type->isLValueReferenceType()) return false;
  if (context.void_alias == nullptr) return context.types.same(type->getPointeeType(), context.self);
  return is_alias(context.void_alias->getUnderlyingType()->isVoidType() ? type->getPointeeType() : type,
                  *context.void_alias);
}

bool is_object_array(const Context& context, const clang::FunctionDecl& function, unsigned index) {
  const QualType type = function.getParamDecl(index)->getType();
  if (!type->isPointerType() || !points_to_subject(context, type->getPointeeType()) ||
      index + 1 == function.getNumParams() || !is_length_parameter(context, function, index + 1))
    return false;
  // `queue_open(queue** made, size_t capacity)` has the same types.
  return index > 0 || type->getPointeeType().isConstQualified() ||
         context.rules.matches(Rule::ArrayOrMaker, function.getNameAsString());
}

std::string read_parameters(Context& context, const Callee& callee, int depth, Operation& operation) {
  constexpr unsigned kMaxParameters = 32;
  if (callee.function->getNumParams() > kMaxParameters)
    return concat("it has more than ", kMaxParameters, " parameters");
  if (callee.function->isVariadic() && !ends_with_format(*callee.function))
    return "it takes a variable argument list, and no format";
  return ParameterReader(context, callee, depth, operation).read();
}

}  // namespace heddle
