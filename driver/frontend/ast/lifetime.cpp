// How an object of the class comes to be and how it ends: constructors, factories, singletons, and the create
// and destroy functions of a C API.

#include <algorithm>

#include "frontend/ast/context.h"
#include "scenario/spelling.h"
#include "support/error.h"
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

  Pattern read() {
    destructor_.kind = OperationKind::Destructor;
    destructor_.name = "~" + name_;
    destructor_.qualified_name = concat(context_.model().qualified_name, "::~", name_);
    destructor_.signature = destructor_.name + "()";
    destructor_.display = concat("$o.~", name_, "()");
    if (is_api_) read_api();
    if (constructors_.empty() && !only_static()) read_constructors();
    if (constructors_.empty()) read_factories();
    if (!context_.subject.constructs.empty()) read_given_constructors();
    const Pattern singleton = constructors_.empty() ? read_singleton() : "";
    if (constructors_.empty()) read_last_resort(!singleton.empty());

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
    return singleton;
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
      operation.ownership = Ownership::Borrowed;
    } else if (types_.has_member(context_.self, "shared_from_this")) {
      operation.code = concat("std::shared_ptr<", type, ">(", operation.code, ")");
      operation.ownership = Ownership::Smart;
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

  bool read_factory(const Callee& callee) {
    const QualType result = callee.function->getReturnType();
    const QualType pointee = types_.smart_pointee(result);
    const bool smart = !pointee.isNull() && types_.same(pointee, context_.self);
    const bool by_value = !result->isReferenceType() && types_.same(result, context_.self);
    const bool optional = types_.is_optional(result) && types_.same(type_arguments(result)[0], context_.self);
    const bool raw = result->isPointerType() && points_to_subject(context_, result);
    if (has_word(callee.name, "instance singleton global default shared get") ||
        !(smart || by_value || optional || raw))
      return false;
    std::optional<Operation> operation = start(callee);
    if (!operation) return false;
    write_call(context_, callee, "$o", *operation);
    operation->display = "$o = " + operation->display;
    if (by_value || optional)
      operation->code = concat("new ", spelling_, "(", operation->code, optional ? ".value())" : ")");
    operation->ownership = smart                                   ? Ownership::Smart
                           : types_.is_destructible(context_.self) ? Ownership::Deleted
                                                                   : Ownership::Borrowed;
    constructors_.push_back(*operation);
    makers_.push_back(callee);
    return true;
  }

  void read_factories() {
    std::erase_if(callees_, [&](const Callee& callee) { return is_static(callee) && read_factory(callee); });
    if (!constructors_.empty() || is_api_ || !read_singleton().empty()) return;
    for (clang::NamedDecl* function : free_functions(context_)) {
      if (!llvm::isa<clang::FunctionDecl>(function) ||
          !has_word(function->getNameAsString(), "new make create open build"))
        continue;
      for (const Callee& callee : callees_of(context_, *function)) read_factory(callee);
    }
  }

  // Each call asks for the instance anew, so that the first two can race to create it.
  Pattern read_singleton() const {
    for (const Callee& callee : callees_) {
      if (!is_static(callee) || callee.function->getMinRequiredArguments() > 0) continue;
      const QualType result = callee.function->getReturnType();
      const QualType pointee = types_.smart_pointee(bare(result));
      if (!points_to_subject(context_, result) && (pointee.isNull() || !types_.same(pointee, context_.self)))
        continue;
      const std::string call = concat(spelling_, "::", callee.name, "()");
      return types_.same(result, context_.self) ? call : concat("(*", call, ")");
    }
    return "";
  }

  // The user's arguments go to whatever makes the object: the first factory, or else a constructor.
  void read_given_constructors() {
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
      operation.display = fill_holes(model.display, parts, "$o");
      operation.ownership = model.ownership;
      context_.reading.written_by_user.insert(operation.code);
    }
  }

  void read_last_resort(bool is_singleton) {
    Operation operation = blank_constructor();
    if (is_singleton || only_static()) {
      operation.ownership = Ownership::None;
      context_.model().has_objects = false;
    } else if (context_.record != nullptr && context_.record->isAbstract()) {
      const std::optional<Form> stand_in = interface_stand_in(context_, context_.self, {});
      if (stand_in)
        operation.code =
            concat("std::shared_ptr<", spelling_, ">(new ", fill_holes(stand_in->code, {"1"}), ")");
      operation.ownership = Ownership::Smart;
      context_.has_stand_in_subject = true;
    }
    if (operation.code.empty() && operation.ownership != Ownership::None) {
      throw Error(concat("cannot construct a ", context_.model().name,
                         failures_.empty() ? ": it has no public constructor or factory" : ":",
                         join(failures_, ""),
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

  void read_api_destructor(const Callee& callee) {
    std::string rest;
    for (unsigned i = 1; i < callee.function->getMinRequiredArguments(); ++i) rest += ", {}";
    write_call(context_, callee, "$o", destructor_);
    destructor_.code = fill_holes(destructor_.code, {}, "$o");
    destructor_.code.insert(destructor_.code.size() - 1, rest);
    if (fills_pointer(callee)) {
      destructor_.code = concat("[&] { ", handle_spelling(), " pointer = std::addressof($o); ", callee.name,
                                "(&pointer", rest, "); }()");
    }
    destructor_.name = callee.name;
    context_.note(Rule::Destroys, callee.name);
  }

  void read_api_constructor(const Callee& callee) {
    std::optional<Operation> operation = start(callee);
    if (!operation) return;
    operation->ownership = Ownership::Borrowed;
    operation->is_const = false;
    write_call(context_, callee, "$o", *operation);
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
                               " made = ", fills ? "nullptr" : concat("new ", spelling_, "()"), "; return ",
                               failed, " ? nullptr : made; }()");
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
};

}  // namespace

Pattern add_lifetime(Context& context, std::vector<Callee>& callees) {
  return LifetimeReader(context, callees).read();
}

}  // namespace heddle
