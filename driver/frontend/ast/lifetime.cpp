// How an object of the class comes to be and how it ends: constructors, factories, singletons, and the create
// and destroy functions of a C API.

#include <algorithm>

#include "frontend/ast/context.h"
#include "scenario/spelling.h"
#include "support/error.h"
#include "support/remedy.h"
#include "support/text.h"
#include "support/words.h"

namespace heddle {
namespace {

constexpr size_t kMaxConstructors = 8;

class LifetimeReader {
 public:
  LifetimeReader(Context& context, std::vector<Callee>& callees)
      : context_(context),
        types_(context.types),
        callees_(callees),
        spelling_(context.model().spelling),
        name_(name_of(context.self)),
        is_api_(!callees.empty() && !llvm::isa<clang::CXXMethodDecl>(callees.front().function)) {}

  bool read() {
    destructor_.kind = OperationKind::Destructor;
    destructor_.receiver = kObject;
    destructor_.name = "~" + name_;
    destructor_.qualified_name = concat(context_.model().qualified_name, "::~", name_);
    destructor_.signature = destructor_.name + "()";
    destructor_.display = concat("$o.~", name_, "()");
    if (is_api_) read_api();
    if (constructors_.empty() && !only_static()) read_constructors();
    if (constructors_.empty()) read_factories();
    if (!context_.subject.constructs.empty()) read_given_constructors();
    if (constructors_.empty() && only_static()) return false;
    if (constructors_.empty()) read_last_resort();

    std::vector<Operation>& operations = context_.model().operations;
    constructors_.resize(
        std::min(constructors_.size(), std::max(kMaxConstructors, context_.subject.constructs.size())));
    operations.insert(operations.end(), constructors_.begin(), constructors_.end());
    operations.push_back(destructor_);
    for (const Callee& maker : makers_) {
      const std::string signature = signature_of(context_, maker);
      std::erase_if(context_.model().skipped,
                    [&](const UncalledMethod& method) { return method.signature == signature; });
      if (std::ranges::count(constructors_, maker.name, &Operation::name) == 0)
        list_uncalled(context_, maker, {"another function makes the object"});
    }
    return !context_.model().accessor.signature.empty() &&
           std::ranges::all_of(makers_, [&](const Callee& maker) { return looks_like_accessor(maker); });
  }

 private:
  static bool is_static(const Callee& callee) {
    const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(callee.function);
    return method != nullptr && method->isStatic();
  }

  bool only_static() const { return !callees_.empty() && std::ranges::all_of(callees_, is_static); }

  Operation blank_constructor() const {
    Operation operation;
    operation.kind = OperationKind::Constructor;
    operation.makes = kObject;
    operation.name = name_;
    operation.qualified_name = concat(context_.model().qualified_name, "::", name_);
    operation.signature = name_ + "()";
    operation.display = name_ + " $o($*)";
    return operation;
  }

  std::optional<Operation> start(const Callee& callee) {
    Operation operation = blank_constructor();
    const std::string reason = start_operation(context_, callee, operation);
    if (reason.empty()) return operation;
    failures_.push_back(concat("\n  ", operation.signature, ": ", reason));
    if (!llvm::isa<clang::CXXMethodDecl>(callee.function)) list_uncalled(context_, callee, {reason});
    return std::nullopt;
  }

  void write_new(const std::string& type, const Pattern& arguments, Operation& operation) const {
    operation.code = concat("new ", type, arguments);
    if (!types_.is_destructible(context_.self)) {
      operation.storage = Storage::Borrowed;
    } else if (types_.has_member(context_.self, "shared_from_this")) {
      operation.code = concat("std::shared_ptr<", type, ">(", operation.code, ")");
      operation.storage = Storage::Smart;
      operation.holder = concat("std::shared_ptr<", type, ">");
    }
  }

  void read_constructors() {
    if (context_.record == nullptr || context_.record->isAbstract()) return;
    for (clang::NamedDecl* constructor : types_.constructors(context_.self)) {
      if (llvm::isa<clang::FunctionTemplateDecl>(constructor) && constructors_.size() > 1) break;
      for (Callee callee : callees_of(context_, *constructor)) {
        callee.name = name_;
        std::optional<Operation> operation = callee.template_arguments.empty() ? start(callee) : std::nullopt;
        if (!operation) continue;
        write_new(spelling_, "($*)", *operation);
        constructors_.push_back(*operation);
      }
    }
  }

  bool is_smart_pointer(QualType type) const {
    const QualType pointee = types_.smart_pointee(bare(type));
    return !pointee.isNull() && types_.same(pointee, context_.self);
  }

  // Only a first guess: see classes/protocol.h.
  bool looks_like_accessor(const Callee& callee) const {
    const QualType result = callee.function->getReturnType();
    return may_return_same_object(result) &&
           (result->isReferenceType() ||
            has_word(callee.name, "instance singleton global default shared get"));
  }

  bool may_return_same_object(QualType result) const {
    return points_to_subject(context_, result) ||
           (is_smart_pointer(result) && (result->isReferenceType() || types_.is_copyable(bare(result))));
  }

  // `type` is a pointer to the class, or a smart one.
  void store_as(QualType type, Operation& operation) const {
    operation.holder = types_.spell(bare(type));
    operation.storage = is_smart_pointer(type)                  ? Storage::Smart
                        : types_.is_destructible(context_.self) ? Storage::New
                                                                : Storage::Borrowed;
  }

  // As in `static Status Open(Options, DB** out)`. Whatever the status, a null pointer says that it has
  // failed.
  bool read_filling_factory(Callee callee) {
    if (callee.function->param_empty()) return false;
    const QualType place = callee.function->parameters().back()->getType();
    const QualType made = place->getPointeeType();
    if (made.isNull() || made.isConstQualified() ||
        !(is_smart_pointer(made) || (made->isPointerType() && points_to_subject(context_, made))))
      return false;
    callee.ends_with_object = true;
    std::optional<Operation> operation = start(callee);
    if (!operation) return false;
    write_call(context_, callee, *operation);
    const char* address = place->isPointerType() ? "&" : "";
    operation->code.insert(operation->code.size() - 1, concat(", ", address, "made"));
    operation->display.insert(operation->display.size() - 1, ", $o");
    operation->code = concat("[&] { ", types_.spell(made), " made{}; static_cast<void>(", operation->code,
                             "); return made; }()");
    store_as(made, *operation);
    constructors_.push_back(*operation);
    makers_.push_back(callee);
    return true;
  }

  bool read_factory(const Callee& callee) {
    const QualType result = callee.function->getReturnType();
    const bool by_value = !result->isReferenceType() && types_.same(result, context_.self);
    const bool optional = types_.is_optional(result) && types_.same(type_arguments(result)[0], context_.self);
    if (!by_value && !optional && !is_smart_pointer(result) && !points_to_subject(context_, result))
      return read_filling_factory(callee);
    std::optional<Operation> operation = start(callee);
    if (!operation) return false;
    write_call(context_, callee, *operation);
    operation->may_return_same_object = may_return_same_object(result);
    if (operation->may_return_same_object && operation->required == 0) offer_accessor(callee, *operation);
    operation->display = "$o = " + operation->display;
    store_as(result, *operation);
    if (by_value || optional) {
      operation->code = concat("new ", spelling_, "(", operation->code, optional ? ".value())" : ")");
    } else if (result->isReferenceType()) {
      operation->code = is_smart_pointer(result) ? concat("(", operation->code, ").get()")
                                                 : concat("std::addressof(", operation->code, ")");
      operation->storage = Storage::Borrowed;
    }
    constructors_.push_back(*operation);
    makers_.push_back(callee);
    return true;
  }

  void offer_accessor(const Callee& callee, const Operation& operation) {
    Accessor& accessor = context_.model().accessor;
    if (has_likely_accessor_ || (!accessor.signature.empty() && !looks_like_accessor(callee))) return;
    has_likely_accessor_ = looks_like_accessor(callee);
    const bool is_object = types_.same(callee.function->getReturnType(), context_.self);
    const auto as_object = [&](const Pattern& call) {
      const std::string text = fill_holes(call, {}, {.class_name = spelling_});
      return is_object ? text : concat("(*", text, ")");
    };
    accessor = {operation.signature, as_object(operation.code), as_object(operation.display)};
  }

  void read_factories() {
    std::erase_if(callees_, [&](const Callee& callee) { return is_static(callee) && read_factory(callee); });
    if (!constructors_.empty() || is_api_) return;
    // An interface has no other way to be made, so its factory may have any name.
    for (const bool by_name : {true, false}) {
      for (clang::NamedDecl* function : free_functions(context_)) {
        const auto* plain = llvm::dyn_cast<clang::FunctionDecl>(function);
        if (plain == nullptr ||
            (by_name ? !has_word(function->getNameAsString(), "new make create open build")
                     : takes_subject(context_, *plain)))
          continue;
        for (const Callee& callee : callees_of(context_, *function)) read_factory(callee);
      }
      if (!constructors_.empty() || context_.record == nullptr || !context_.record->isAbstract()) return;
    }
  }

  // The user's arguments go to whatever makes the object: the first factory, or else a constructor.
  void read_given_constructors() {
    Accessor& accessor = context_.model().accessor;
    if (has_likely_accessor_)
      std::erase_if(constructors_, [&](const Operation& one) { return one.signature == accessor.signature; });
    accessor = {};
    Operation model = constructors_.empty() ? blank_constructor() : constructors_.front();
    if (constructors_.empty()) write_new(spelling_, "($*)", model);
    constructors_.clear();
    for (const std::string& arguments : context_.subject.constructs) {
      const std::vector<std::string> parts =
          trim(arguments).empty() ? std::vector<std::string>() : std::vector{verbatim(arguments)};
      Operation& operation = constructors_.emplace_back(blank_constructor());
      operation.name = model.name;
      operation.signature = concat(model.name, "(", arguments, ")");
      operation.code = fill_holes(model.code, parts);
      operation.display = fill_holes(model.display, parts);
      operation.arguments = join(parts, "");
      operation.storage = model.storage;
      operation.holder = model.holder;
      operation.may_return_same_object = model.may_return_same_object;
      context_.reading.written_by_user.insert(operation.code);
    }
  }

  void read_last_resort() {
    Operation operation = blank_constructor();
    if (context_.record != nullptr && context_.record->isAbstract()) {
      const std::optional<Form> stand_in = interface_stand_in(context_, context_.self, {});
      if (stand_in)
        operation.code =
            concat("std::shared_ptr<", spelling_, ">(new ", fill_holes(stand_in->code, {"1"}), ")");
      operation.storage = Storage::Smart;
      operation.holder = concat("std::shared_ptr<", spelling_, ">");
      context_.model().is_stand_in = true;
    }
    if (operation.code.empty()) {
      throw RemediableError(
          Remedy{"construct", "ARGS"},
          concat("cannot construct a ", context_.model().name,
                 failures_.empty() ? ": it has no public constructor or factory" : ":", join(failures_, ""),
                 "\nGive the arguments with --construct 'ARGS', or an expression for a parameter "
                 "with --argument 'NAME=EXPRESSION'."));
    }
    constructors_.push_back(operation);
  }

  QualType object_parameter(const Callee& callee) const {
    const auto parameters = callee.function->parameters();
    return (callee.ends_with_object ? parameters.back() : parameters.front())->getType();
  }

  bool fills_pointer(const Callee& callee) const {
    return !points_to_subject(context_, object_parameter(callee));
  }

  std::string handle_spelling() const { return context_.void_alias != nullptr ? "void*" : spelling_ + "*"; }

  // Of a type that is not defined, only a function of the library knows the size.
  std::string blank_object() const {
    if (context_.record != nullptr) return concat("new ", spelling_, "()");
    const std::string block =
        add_helper(context_, "block", "", "struct $0 {\n  long double words[4096];\n};");
    return concat("reinterpret_cast<", handle_spelling(), ">(new ", block, "())");
  }

  void read_api_destructor(const Callee& callee) {
    std::string rest;
    for (unsigned i = 1; i < callee.function->getMinRequiredArguments(); ++i) rest += ", {}";
    write_call(context_, callee, destructor_);
    destructor_.code = fill_holes(destructor_.code, {});
    destructor_.code.insert(destructor_.code.size() - 1, rest);
    if (fills_pointer(callee)) {
      destructor_.code =
          concat("[&] { ", handle_spelling(), " pointer = $p; ", callee.name, "(&pointer", rest, "); }()");
    }
    destructor_.name = callee.name;
    context_.note(Rule::Destroys, callee.name);
  }

  void read_api_constructor(const Callee& callee) {
    std::optional<Operation> operation = start(callee);
    if (!operation) return;
    operation->storage = Storage::Borrowed;
    operation->is_const = false;
    write_call(context_, callee, *operation);
    if (callee.first_parameter == 0 && !callee.ends_with_object) {
      operation->display = "$o = " + operation->display;
      if (callee.function->getReturnType()->isReferenceType())
        operation->code = concat("std::addressof(", operation->code, ")");
    } else {
      const bool fills = fills_pointer(callee);
      const char* made = fills ? "&made" : object_parameter(callee)->isPointerType() ? "made" : "*made";
      const std::string call = callee.ends_with_object ? concat(callee.name, "($*, ", made, ")")
                                                       : concat(callee.name, "(", made, ", $*)");
      if (callee.ends_with_object) operation->display = callee.name + "($*, $o)";
      const QualType status = callee.function->getReturnType();
      const std::string failed = status->isBooleanType()   ? "!" + call
                                 : status->isIntegerType() ? call + " < 0"
                                                           : concat("(", call, ", false)");
      operation->code = concat("[&]() -> ", handle_spelling(), " { ", handle_spelling(),
                               " made = ", fills ? "nullptr" : blank_object(), "; return ", failed,
                               " ? nullptr : made; }()");
    }
    if (context_.void_alias != nullptr)
      operation->code = concat("static_cast<", spelling_, "*>(", operation->code, ")");
    constructors_.push_back(*operation);
    makers_.push_back(callee);
  }

  void read_api() {
    const std::vector<ApiRole> roles = api_roles(context_, callees_);
    std::vector<Callee> api = std::exchange(callees_, {});
    for (size_t i = 0; i < api.size(); ++i) {
      Callee& callee = api[i];
      switch (roles[i].kind) {
        case ApiRole::Kind::Method: callees_.push_back(callee); break;
        case ApiRole::Kind::Maker: read_api_constructor(callee); break;
        case ApiRole::Kind::Initialiser:
          callee.ends_with_object = callee.first_parameter == 0;
          context_.note(Rule::Initialiser, callee.name);
          read_api_constructor(callee);
          break;
        case ApiRole::Kind::Destructor: read_api_destructor(callee); break;
        case ApiRole::Kind::Uncalled: list_uncalled(context_, callee, roles[i].objection); break;
      }
    }
  }

  Context& context_;
  const Types& types_;
  std::vector<Callee>& callees_;
  const std::string spelling_;
  const std::string name_;
  const bool is_api_;
  std::vector<Operation> constructors_;
  std::vector<Callee> makers_;  // The functions among them.
  Operation destructor_;
  std::vector<std::string> failures_;
  bool has_likely_accessor_ = false;
};

}  // namespace

bool add_lifetime(Context& context, std::vector<Callee>& callees) {
  return LifetimeReader(context, callees).read();
}

}  // namespace heddle
