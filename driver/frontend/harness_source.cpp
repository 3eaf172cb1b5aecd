#include "frontend/harness_source.h"

#include <map>
#include <set>

#include "frontend/frontend.h"
#include "scenario/spelling.h"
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
    if (operation.kind == OperationKind::Constructor) {
      const size_t own = operation.code.find(model_.spelling + "(");
      const bool direct = operation.code.starts_with("new ") && own == 4;
      const std::string arguments = direct ? operation.code.substr(own + model_.spelling.size() + 1) : "$*)";
      operation.code =
          concat("heddle_reference_from<", reference_, ">(0", arguments == ")" ? "" : ", ", arguments);
      operation.ownership = Ownership::Deleted;
    } else if (operation.kind == OperationKind::Invariant) {
      operation.code = "true";
    } else if (operation.kind == OperationKind::Destructor) {
      operation.code.clear();
    } else if (const std::string cast = concat("static_cast<const ", model_.spelling, "&>");
               operation.code.starts_with(cast)) {
      operation.code.erase(0, cast.size());
    } else if (operation.code.starts_with(model_.spelling + "::")) {
      operation.code.replace(0, model_.spelling.size(), reference_);
    }
    return operation;
  }

  static std::string object_of(const std::string& type, std::string_view address) {
    return concat("*static_cast<", type, "*>(call.", address, "())");
  }

  // Declares `name` and reads its value from the call's arguments.
  std::string declaration(const Type& type, const std::string& name, const std::string& self) {
    const std::string start = concat(type.spelling, " ", name, " = ");
    switch (type.kind) {
      case TypeKind::Floating: return concat(start, "static_cast<", type.spelling, ">(call.real());");
      case TypeKind::String:
        return start + (type.spelling == "const char *" ? "call.lasting_text();" : "call.text();");
      case TypeKind::Built: return concat(start, maker(type), "(call);");
      case TypeKind::Object: return concat("auto& ", name, " = ", object_of(self, "other_object"), ";");
      case TypeKind::Handle:
        return concat("void* ", name, "_address = call.handle(); if (!", name, "_address) return; auto& ",
                      name, " = *static_cast<", type.spelling, "*>(", name, "_address);");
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
        parts.push_back(part.kind == TypeKind::Object ? name : concat("std::move(", name, ")"));
      }
      const std::string object = concat("(", object_of(model_.spelling, "object"), ")");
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

  static std::string construction(const Operation& operation, const std::string& code,
                                  const std::string& self) {
    const std::string call = concat("call.begin(); auto made = ", code, "; call.end(); ");
    switch (operation.ownership) {
      case Ownership::Deleted:
        return concat(call, self, "* object = made; call.adopt(object, object, heddle_harness::destroy<",
                      self, ">);");
      case Ownership::Smart:
        return concat(call, "const ", self,
                      "* object = made.get(); call.adopt(object, new decltype(made)(std::move(made)), "
                      "heddle_harness::destroy<decltype(made)>);");
      case Ownership::Borrowed: return call + "call.adopt(made, nullptr, nullptr);";
      case Ownership::None: break;
    }
    return "call.begin(); call.end();";
  }

  std::string outputs(const Operation& operation, size_t count) const {
    std::string after;
    for (size_t i = 0; i < count; ++i) {
      if (!operation.parameters[i].show.empty())
        after += fill_holes(operation.parameters[i].show, {concat("argument", i)}) + " ";
    }
    if (operation.produces != kNoHandle) {
      const std::string type = concat("heddle_type<", model_.handles[operation.produces].spelling, ">");
      after += concat("call.keep(new ", type, "(std::move(", operation.keep, ")), heddle_harness::destroy<",
                      type, ">); ");
    }
    if (!after.empty() && !operation.success.empty())
      after = concat("if (", operation.success, ") { ", after, "}");
    const bool guarded = operation.result == ResultKind::View && !operation.show.empty();
    return concat(guarded ? concat("if (call.header.alone) { ", operation.show, " }") : operation.show, " ",
                  after);
  }

  void write_call(const Operation& operation, size_t count, const std::string& self, const LineOwner& owner) {
    std::vector<std::string> arguments;
    for (size_t i = 0; i < count; ++i)
      arguments.push_back(fill_holes(operation.parameters[i].pass, {concat("argument", i)}));
    const std::string code = fill_holes(operation.code, arguments, "self", "call.header.object");
    if (operation.kind == OperationKind::Constructor) {
      thunks_.add("    " + construction(operation, code, self), owner);
    } else if (operation.kind == OperationKind::Destructor) {
      thunks_.add(concat("    call.begin(); call.drop_handles(); ", code,
                         "; call.destroy_object(); call.end(); call.add_notes();"),
                  owner);
    } else if (operation.drops_handle) {
      thunks_.add("    call.begin(); heddle_harness::drop_handle(argument0_address); call.end();", owner);
    } else {
      thunks_.add(concat("    call.begin(); ", operation.result == ResultKind::Void ? "" : "auto&& result = ",
                         code, "; call.end();"),
                  owner);
      thunks_.add("    " + outputs(operation, count),
                  owner.kind == Kind::Operation ? LineOwner{Kind::Outputs, owner.name} : owner);
    }
  }

  uint32_t write_thunk(const Operation& operation, const LineOwner& owner) {
    const std::string& self = owner.kind == Kind::Reference ? reference_ : model_.spelling;
    thunks_.add(concat("\nextern \"C\" void ", thunk_name(thunk_count_),
                       "(const unsigned char* arguments, size_t) {\n",
                       "  heddle_harness::Call call(arguments);\n  heddle_harness::Text& out = call.out;\n  "
                       "HEDDLE_TRY {"),
                owner);
    if (operation.code.find("$o") != std::string::npos)
      thunks_.add(concat("    auto& self = ", object_of(self, "object"), ";"), owner);
    for (size_t i = 0; i < operation.parameters.size(); ++i) {
      if (i >= operation.required) {
        thunks_.add(concat("    if (call.header.count == ", i, ") {"), owner);
        write_call(operation, i, self, owner);
        thunks_.add("    return; }", owner);
      }
      thunks_.add("    " + declaration(operation.parameters[i].type, concat("argument", i), self), owner);
    }
    write_call(operation, operation.parameters.size(), self, owner);
    thunks_.add("  } HEDDLE_CATCH { call.threw(); }\n}", owner);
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
