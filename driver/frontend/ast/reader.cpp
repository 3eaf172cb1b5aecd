#include "frontend/reader.h"

#include <algorithm>
#include <exception>
#include <functional>

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Tooling/Tooling.h"
#include "frontend/ast/clang_versions.h"
#include "frontend/ast/context.h"
#include "frontend/source_text.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "scenario/spelling.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

struct Inspection {
  Inspector inspect;
  std::string diagnostics;
  std::exception_ptr failure;  // Clang's frames cannot be unwound.
  bool done = false;
};

class InspectAction : public clang::ASTFrontendAction {
 public:
  explicit InspectAction(Inspection& inspection) : inspection_(inspection) {}

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& /*compiler*/,
                                                        llvm::StringRef /*file*/) override {
    return std::make_unique<clang::ASTConsumer>();
  }

  void ExecuteAction() override {
    clang::ASTFrontendAction::ExecuteAction();
    try {
      inspection_.inspect(getCompilerInstance().getSema(), inspection_.diagnostics);
    } catch (...) {
      inspection_.failure = std::current_exception();
    }
    inspection_.done = true;
  }

 private:
  Inspection& inspection_;
};

}  // namespace

void inspect_source(std::vector<std::string> command, const std::string& file, const std::string& source,
                    Inspector inspect) {
  write_file(file, source);
  // Without carets Clang also leaves out its count of errors, which it would print itself.
  command.insert(command.end(),
                 {"-fsyntax-only", "-fno-caret-diagnostics", "-fno-spell-checking", "-ferror-limit=0", file});
  Inspection inspection{std::move(inspect), "", nullptr, false};
  llvm::raw_string_ostream stream(inspection.diagnostics);
  clang::TextDiagnosticPrinter printer(stream, default_diagnostic_options());
  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions());
  clang::tooling::ToolInvocation invocation(std::move(command), std::make_unique<InspectAction>(inspection),
                                            files.get());
  invocation.setDiagnosticConsumer(&printer);
  llvm::CrashRecoveryContext::Enable();
  const bool survived = llvm::CrashRecoveryContext().RunSafely([&] { invocation.run(); });
  llvm::CrashRecoveryContext::Disable();
  if (!survived) throw Error("Clang crashed while Heddle was reading the class");
  if (inspection.failure) std::rethrow_exception(inspection.failure);
  if (!inspection.done) throw Error("Clang cannot read the header:\n" + inspection.diagnostics);
}

namespace {

std::string without_arguments(const std::string& name) { return name.substr(0, name.find('<')); }

std::string last_component(const std::string& name) {
  const std::string plain = without_arguments(name);
  return plain.substr(plain.rfind(':') + 1);
}

// What the user must have meant: the name with its namespace, or with arguments for a template.
std::string complete_name(clang::ASTContext& ast, const Subject& subject, const std::string& diagnostics) {
  const std::string& given = subject.class_name;
  const std::string plain = without_arguments(given);
  std::vector<std::string> matches;
  std::vector<std::string> all;
  std::vector<ClassSummary> classes = find_classes(ast, subject.header, last_component(plain));
  const auto is_meant = [&](const ClassSummary& one) {
    return concat("::", without_arguments(one.name)).ends_with("::" + plain);
  };
  std::vector<ClassSummary> own = classes;
  std::erase_if(own, [](const ClassSummary& one) { return one.is_included; });
  if (std::ranges::any_of(own, is_meant)) classes = own;
  for (const ClassSummary& one : classes) {
    if (is_meant(one))
      matches.push_back(plain == given ? one.name : without_arguments(one.name) + given.substr(plain.size()));
    if (!one.name.starts_with("std::") && !last_component(one.name).starts_with('_')) all.push_back(one.name);
  }
  if (matches.size() == 1 && matches[0] != given) return matches[0];
  if (std::ranges::find(matches, given) != matches.end())
    throw Error(concat("Clang rejects ", given, ":\n", trim(diagnostics)));
  if (!matches.empty()) throw Error(concat(given, " could be ", join(matches, " or "), ". Name it in full."));

  if (!own.empty()) all.clear();
  for (const ClassSummary& one : own) all.push_back(one.name);
  std::vector<std::string> short_names;
  std::ranges::transform(all, std::back_inserter(short_names), last_component);
  const auto near =
      std::ranges::find(short_names, nearest(last_component(given), short_names)) - short_names.begin();
  throw Error(concat(display_path(subject.header), " has no class ", printable(given),
                     all.empty() ? "" : concat(". Did you mean ", all[near], "?")));
}

void start_model(Context& context) {
  ClassModel& model = context.model();
  model.name = context.subject.class_name;
  model.spelling = context.types.spell(context.self);
  model.resources = {{Resource::Kind::Object, model.spelling, model.name}};
  model.helpers = fixed_helpers();
}

void finish_model(Context& context) {
  add_observations(context);
  for (const ArgumentExpressions& given : context.subject.arguments) {
    if (context.used_targets.contains(given.target)) continue;
    context.reading.warnings.push_back(concat("no parameter that is used has the name or type ", given.target,
                                              ", so its argument expressions are not used"));
  }
}

void read_module(Context& context) {
  start_model(context);
  context.model().qualified_name = context.model().name;
  context.reading.files.insert(context.subject.header);
  std::vector<Callee> callees;
  for (clang::NamedDecl* function : module_functions(context.types.ast(), context.subject.header)) {
    for (Callee& callee : callees_or_listed(context, *function)) {
      callee.needs_exact_types |= !callee.function->isExternC();
      callees.push_back(std::move(callee));
    }
  }
  if (callees.empty())
    throw Error(display_path(context.subject.header) + " declares no function that can be called");
  survey_source(context);
  add_bodies(context, callees);
  add_methods(context, callees);
  finish_model(context);
}

void read_members(Context& context) {
  start_model(context);
  ClassModel& model = context.model();
  model.qualified_name = without_arguments(context.void_alias != nullptr ? model.name : model.spelling);
  std::vector<Callee> callees;
  if (context.record != nullptr) {
    add_declared_methods(context, *context.record);
    model.owns_threads = holds(*context.record, "thread jthread");
    survey_source(context);
    callees = public_methods(context, *context.record, true);
  }
  const bool has_methods = !callees.empty() || !model.skipped.empty();
  const std::vector<Callee> api = has_methods ? std::vector<Callee>() : api_functions(context);
  if (!has_methods) callees = api;
  const std::vector<Callee> further = further_functions(context, api);
  if (callees.empty() && further.empty() && model.skipped.empty()) {
    throw Error(concat(model.name,
                       context.record != nullptr ? " has no public methods" : " is declared but not defined",
                       ", and no function takes a pointer to it"));
  }
  add_bodies(context, api);
  const bool is_singleton = add_lifetime(context, callees);
  for (const Callee& callee : further) {
    if (!is_singleton || !takes_subject(context, *callee.function)) {
      callees.push_back(callee);
    } else {
      list_uncalled(context, callee,
                    {"it takes the object, and a singleton is reached only through its methods"});
    }
  }
  add_methods(context, callees);
  add_loop(context, callees);
  finish_model(context);
  model.set_singleton(is_singleton);
}

// Null if there is no such type.
QualType named_type(const Types& types) {
  const QualType type = types.member_type(types.ast().getTranslationUnitDecl(), "heddle_subject");
  if (type.isNull() || types.sema().getDiagnostics().hasErrorOccurred()) return {};
  // The handle of a C API is often named by a typedef for the pointer.
  return (type->isPointerType() ? type->getPointeeType() : type).getCanonicalType().getUnqualifiedType();
}

// Null if the user wrote the type out.
const clang::TypedefNameDecl* named_alias(const Types& types) {
  const auto* subject = llvm::cast<clang::TypedefNameDecl>(
      types.lookup(types.ast().getTranslationUnitDecl(), "heddle_subject").front());
  const auto* alias = subject->getUnderlyingType()->getAs<clang::TypedefType>();
  return alias == nullptr ? nullptr : alias->getDecl();
}

// Gives each template among the names the arguments that the project does, if they can be named from here.
void instantiate_as_project(const std::vector<std::string*>& names, const std::string& header,
                            const std::vector<std::string>& command, const std::string& probe,
                            const ProjectTexts& project) {
  constexpr size_t kMostInstances = 16;
  if (!project) return;
  const std::string header_text = source_text(header);
  std::string source;
  std::vector<std::vector<std::string>> aliases(names.size());
  for (size_t index = 0; index < names.size(); ++index) {
    const std::string plain = without_arguments(*names[index]);
    std::vector<std::string> lists = project(last_component(plain));
    std::ranges::move(written_arguments(header_text, last_component(plain)), std::back_inserter(lists));
    std::map<std::string, int> counts;
    for (const std::string& list : lists) ++counts[list];
    std::set<std::pair<int, std::string>> commonest;
    for (const auto& [list, count] : counts) commonest.emplace(-count, list);
    const std::string scope = plain.substr(0, plain.size() - last_component(plain).size());
    for (const auto& [count, list] : commonest) {
      if (aliases[index].size() == kMostInstances) break;
      const std::string space = concat("heddle_instance_", index, '_', aliases[index].size());
      aliases[index].push_back(space);
      // A source may have left out these two namespaces.
      source +=
          concat("namespace ", space, " {\nusing namespace std;\n",
                 scope.empty() ? "" : concat("using namespace ::", scope.substr(0, scope.size() - 2), ";\n"),
                 "using type = ::", plain, list, ";\n}\n");
    }
  }
  if (source.empty()) return;
  inspect_source(command, probe, source, [&](clang::Sema& sema, const std::string& /*diagnostics*/) {
    const clang::SourceManager& sources = sema.getSourceManager();
    const Types types(sema, sources.getLocForEndOfFile(sources.getMainFileID()));
    for (size_t index = 0; index < names.size(); ++index) {
      std::vector<QualType> instances;
      for (const std::string& space : aliases[index]) {
        for (const clang::NamedDecl* found : types.lookup(types.ast().getTranslationUnitDecl(), space))
          instances.push_back(types.member_type(llvm::dyn_cast<clang::NamespaceDecl>(found), "type"));
      }
      *names[index] = best_instance(types, instances).value_or(*names[index]);
    }
  });
}

}  // namespace

Reading read_class(const Subject& subject, const std::vector<std::string>& command, const std::string& probe,
                   const ProjectTexts& project) {
  std::string source;
  for (const Helper& helper : fixed_helpers()) source += helper.code + "\n";
  const bool is_module = subject.class_name == file_name(subject.header);
  source +=
      concat("#line 1 \"--class\"\nusing heddle_subject = ", is_module ? "heddle_opaque" : subject.class_name,
             ";\n");

  Reading reading;
  Subject completed = subject;
  inspect_source(command, probe, source, [&](clang::Sema& sema, const std::string& diagnostics) {
    const clang::SourceManager& sources = sema.getSourceManager();
    const Types types(sema, sources.getLocForEndOfFile(sources.getMainFileID()));
    QualType self = named_type(types);
    if (self.isNull()) {
      completed.class_name = complete_name(types.ast(), subject, diagnostics);
      return;
    }
    const clang::TypedefNameDecl* void_alias = self->isVoidType() ? named_alias(types) : nullptr;
    if (void_alias != nullptr)
      self = types.member_type(types.ast().getTranslationUnitDecl(), "heddle_opaque");
    if (!self->isRecordType()) throw Error(subject.class_name + " is not a class");
    clang::CXXRecordDecl* record = types.record(self);
    if (sema.getDiagnostics().hasErrorOccurred())
      throw Error(concat("Clang rejects ", subject.class_name, ":\n", trim(diagnostics)));
    sema.getDiagnostics().setSuppressAllDiagnostics(true);  // What follows tries things that may fail.
    Context context{types, subject, self, record, reading, {}, {}, {}, {}};
    context.void_alias = void_alias;
    is_module ? read_module(context) : read_members(context);
  });
  if (completed.class_name == subject.class_name) return reading;
  if (completed.class_name.ends_with('>') && !subject.class_name.ends_with('>'))
    instantiate_as_project({&completed.class_name}, subject.header, command, probe, project);
  return read_class(completed, command, probe, project);
}

std::vector<ClassSummary> read_classes(const std::string& header, const std::vector<std::string>& command,
                                       const std::string& probe, const ProjectTexts& project) {
  std::vector<ClassSummary> classes;
  inspect_source(command, probe, "", [&](clang::Sema& sema, const std::string& /*diagnostics*/) {
    classes = find_classes(sema.getASTContext(), header);
    if (!module_functions(sema.getASTContext(), header).empty())
      classes.push_back({.name = file_name(header), .is_module = true});
  });
  std::vector<std::string*> templates;
  for (ClassSummary& one : classes) {
    if (!one.is_included && one.name.ends_with('>')) templates.push_back(&one.name);
  }
  instantiate_as_project(templates, header, command, probe, project);
  return classes;
}

}  // namespace heddle
