#include "frontend/harness_source.h"

#include <map>
#include <set>

#include "frontend/frontend.h"
#include "scenario/call_code.h"
#include "support/text.h"

namespace heddle {
namespace {

using Kind = LineOwner::Kind;

// The reference class is built with the same arguments if it takes them, and otherwise with none.
constexpr std::string_view kReferenceSupport = R"(template <class T, class... Arguments>
auto heddle_reference_from(int, Arguments&&... arguments) -> decltype(new T(std::forward<Arguments>(arguments)...)) {
  return new T(std::forward<Arguments>(arguments)...);
}
template <class T, class... Arguments>
T* heddle_reference_from(long, Arguments&&...) { return new T(); })";

class Lines {
 public:
  void add(std::string_view text, const LineOwner& owner = {}) {
    for (const std::string_view line : lines_of(text)) {
      source_.text += concat(line, '\n');
      source_.owners.push_back(owner);
    }
  }

  void add(const Lines& more) {
    source_.text += more.source_.text;
    source_.owners.insert(source_.owners.end(), more.source_.owners.begin(), more.source_.owners.end());
  }

  const HarnessSource& source() const { return source_; }

 private:
  HarnessSource source_;
};

class HarnessWriter {
 public:
  HarnessWriter(ClassModel& model, const std::string& reference) : model_(model), reference_(reference) {}

  HarnessSource write() {
    std::set<std::string> written;
    for (Operation& operation : model_.operations) {
      if (!written.insert(operation.signature).second) continue;
      operation.thunk = write_thunk(operation, {Kind::Operation, operation.signature});
      if (!reference_.empty())
        operation.reference_thunk =
            write_thunk(on_reference(operation), {Kind::Reference, operation.signature});
    }
    Lines all;
    const std::string code = makers_.source().text + thunks_.source().text;
    all.add("#include \"prelude.h\"");
    for (size_t i = 1; i < model_.includes.size(); ++i) {
      if (model_.includes[i].starts_with('<')) all.add("#include " + model_.includes[i]);
    }
    if (code.find("std::shared_ptr") != std::string::npos) all.add("#include <memory>");
    // The project's code may do these, but a call that does is a wrong guess.
    for (const char* warning : {"c++11-narrowing", "non-pod-varargs", "address-of-temporary"})
      all.add(concat("#pragma clang diagnostic error \"-W", warning, '"'));
    // Reports then name the file alike, wherever the cache is.
    all.add(concat("#line ", all.source().owners.size() + 2, " \"", kHarnessFile, "\""));
    for (const size_t helper : helpers_needed(model_, code)) {
      all.add(model_.helpers[helper].code, {Kind::Helper, model_.helpers[helper].name});
    }
    if (!reference_.empty()) all.add(kReferenceSupport);
    all.add(makers_);
    all.add(thunks_);
    all.add("int main() {\n  static const HeddleThunk thunks[] = {");
    for (uint32_t thunk = 0; thunk < thunk_count_; ++thunk) all.add(concat("      ", thunk_name(thunk), ","));
    all.add(concat("  };\n  __heddle_run_harness(thunks, ", thunk_count_, ");\n}"));
    return all.source();
  }

 private:
  Operation on_reference(Operation operation) const {
    if (operation.constructs_object()) {
      operation.code = concat("heddle_reference_from<$c>(0", operation.arguments.empty() ? "" : ", ",
                              operation.arguments, ")");
      operation.storage = Storage::New;
    } else if (operation.kind == OperationKind::Invariant) {
      operation.code = "true";
    } else if (operation.destroys_object()) {
      operation.code.clear();
    }
    return operation;
  }

  // Declares `name` and reads its value from the call's arguments.
  std::string declaration(const Type& type, const std::string& name, const std::string& self) {
    const std::string start = concat(type.spelling, " ", name, " = ");
    switch (type.kind) {
      case TypeKind::Floating: return concat(start, "static_cast<", type.spelling, ">(call.real());");
      case TypeKind::String:
        return start + (type.spelling == "const char *" ? "call.lasting_text();" : "call.text();");
      case TypeKind::Built: return concat(start, maker(type), "(call);");
      case TypeKind::Resource:
        return concat("auto& ", name, " = *static_cast<", type.resource == kObject ? self : type.spelling,
                      "*>(call.resource());");
      case TypeKind::Steps: return start + "call.steps();";
      default: return concat(start, "static_cast<", type.spelling, ">(call.integer());");
    }
  }

  // A function that builds a value of the type. Types that are built alike share one.
  std::string maker(const Type& type) {
    Lines cases;
    for (size_t i = 0; i < type.forms.size(); ++i) {
      const Form& form = type.forms[i];
      std::string line = concat(i + 1 == type.forms.size() ? "    default" : concat("    case ", i), ": { ");
      std::vector<std::string> parts;
      for (const Type& part : form.parts) {
        const std::string name = concat("part", parts.size());
        line += declaration(part, name, model_.spelling) + " ";
        parts.push_back(part.kind == TypeKind::Resource ? name : concat("std::move(", name, ")"));
      }
      const Receiver object = {concat("(*static_cast<", model_.spelling, "*>(call.receiver()))")};
      cases.add(concat(line, "return ", fill_holes(form.code, parts, object), "; }"),
                {Kind::Form, form.code});
    }
    const auto [entry, is_new] = maker_names_.try_emplace(type.spelling + cases.source().text,
                                                          concat("heddle_make_", maker_names_.size()));
    if (is_new) {
      makers_.add(concat("static ", type.spelling, " ", entry->second,
                         "(heddle_harness::Call& call) {\n  switch (call.integer()) {"),
                  {Kind::Form, type.forms[0].code});
      makers_.add(cases);
      makers_.add("  }\n}");
    }
    return entry->second;
  }

  // The statement that puts `result` into the call's slot.
  std::string keeping(const Operation& operation, const std::string& self) const {
    if (operation.makes == kNoResource) return "";
    const std::string type = operation.makes == kObject ? self : model_.resources[operation.makes].spelling;
    const std::string destroy = concat("heddle_harness::destroy<", type, ">");
    if (operation.storage == Storage::Moved) {
      return concat("auto* kept = new heddle_type<", type, ">(std::move(", operation.keep,
                    ")); call.keep(kept, kept, ", destroy, ");");
    }
    if (operation.storage == Storage::Smart) {
      return concat("const ", type, "* made = result.get(); if (!made) call.fail(); call.keep(made, new ",
                    operation.holder, "(std::move(result)), heddle_harness::destroy<", operation.holder,
                    ">);");
    }
    const std::string start =
        concat("const ", type, "* made = result; if (!made) call.fail(); call.keep(made, ");
    return start + (operation.storage == Storage::New
                        ? concat("const_cast<", type, "*>(made), ", destroy, ");")
                        : "nullptr, nullptr);");
  }

  Receiver receiver_of(const Operation& operation, const std::string& self) const {
    // Whether the class is a singleton is known only once the harness has run.
    const bool may_lack_receiver = operation.may_use_accessor && self == model_.spelling;
    const std::string object =
        may_lack_receiver ? concat("(self ? *self : ", model_.accessor.code, ")") : "(*self)";
    return {object, concat("std::addressof(", object, ")"), "call.header.receiver % 64", self};
  }

  void write_call(const Operation& operation, size_t count, const std::string& self, const LineOwner& owner) {
    CallSite site = {.receiver = receiver_of(operation, self),
                     .arguments = {},
                     .keep = keeping(operation, self),
                     .is_alone = "call.header.alone"};
    for (size_t i = 0; i < count; ++i) site.arguments.push_back({concat("argument", i)});
    CallCode code = call_code(operation, site);
    if (operation.kind == OperationKind::Destructor) code.expression += "; call.destroy_receiver()";
    if (operation.kind == OperationKind::Callbacks) code.then = {"call.add_other_notes();"};
    const bool constructs = operation.kind == OperationKind::Constructor;
    thunks_.add(concat("    if (!call.is_possible()) return; call.begin(); ",
                       operation.result != ResultKind::Void || constructs ? "auto&& result = " : "",
                       code.expression, "; call.end();"),
                owner);
    thunks_.add("    " + join(code.then, " "),
                owner.kind == Kind::Operation && !constructs ? LineOwner{Kind::Outputs, owner.name} : owner);
  }

  uint32_t write_thunk(const Operation& operation, const LineOwner& owner) {
    const std::string& self = owner.kind == Kind::Reference ? reference_ : model_.spelling;
    thunks_.add(concat("\nextern \"C\" void ", thunk_name(thunk_count_),
                       "(const unsigned char* arguments, size_t) {\n",
                       "  heddle_harness::Call call(arguments);\n  heddle_harness::Text& out = call.out;\n  "
                       "HEDDLE_TRY {"),
                owner);
    if (operation.receiver != kNoResource || operation.may_use_accessor) {
      const bool is_handle = operation.receiver != kObject && operation.receiver != kNoResource;
      thunks_.add(concat("    auto* self = static_cast<",
                         is_handle ? model_.resources[operation.receiver].spelling : self,
                         "*>(call.receiver()); if (!call.is_possible()) return;"),
                  owner);
    }
    for (size_t i = 0; i < operation.parameters.size(); ++i) {
      if (i >= operation.required) {
        thunks_.add(concat("    if (call.header.count == ", i, ") {"), owner);
        write_call(operation, i, self, owner);
        thunks_.add("    return; }", owner);
      }
      thunks_.add("    " + declaration(operation.parameters[i].type, concat("argument", i), self), owner);
    }
    write_call(operation, operation.parameters.size(), self, owner);
    thunks_.add("  } HEDDLE_CATCH { if (call.header.is_nested) HEDDLE_RETHROW; call.threw(); }\n}", owner);
    return thunk_count_++;
  }

  ClassModel& model_;
  const std::string& reference_;
  Lines makers_;
  Lines thunks_;
  std::map<std::string, std::string> maker_names_;
  uint32_t thunk_count_ = 0;
};

}  // namespace

std::string thunk_name(uint32_t thunk) { return concat("heddle_thunk_", thunk); }

std::string prelude_source(const ClassModel& model) {
  // The support header comes first, since many headers use size_t without including anything. A header that
  // is really a program has a main of its own.
  return concat("#ifndef HEDDLE_PRELUDE\n#define HEDDLE_PRELUDE\n#include <heddle/harness_support.h>\n",
                "#define main heddle_unused_main\n", include_lines(model),
                "#undef main\n#include <new>\n#include <type_traits>\n#include <utility>\n#endif\n");
}

HarnessSource harness_source(ClassModel& model, const std::string& reference) {
  return HarnessWriter(model, reference).write();
}

}  // namespace heddle
