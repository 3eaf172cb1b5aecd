#include "jobs/reproduce/reproduce.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/ConvertUTF.h>

#include <algorithm>
#include <memory>

#include "jobs/reproduce/classes.h"
#include "jobs/reproduce/search.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr size_t kMostClassesTried = 6;

std::string read_pasted_text(const std::string& path) {
  std::string bytes = read_file(path);
  const llvm::ArrayRef<char> view(bytes.data(), bytes.size());
  std::string text;  // PowerShell writes UTF-16.
  return llvm::hasUTF16ByteOrderMark(view) && llvm::convertUTF16ToUTF8String(view, text) ? text : bytes;
}

class ReproduceJob {
 public:
  ReproduceJob(const ReproduceOptions& options, const Settings& settings)
      : options_(options),
        settings_(settings),
        budget_(settings.search),
        reporter_("reproduce", settings.search, budget_) {}

  int run() {
    const int status = reporter_.conduct([&] {
      read_reports();
      search_classes();
    });
    if (status == kExitError) return status;
    return status == kExitFinding ? kExitClean : kExitFinding;
  }

 private:
  std::string stack_name() const { return options_.stack == "-" ? "standard input" : options_.stack; }

  ClassRecipe recipe_for(const std::string& name) const {
    return {options_.header, options_.sources, name, settings_.rest, settings_.class_options(name)};
  }

  void read_reports() {
    const Budget::Building reading(budget_);  // A large log must not use up the search's time.
    reports_ = read_crash_reports(read_pasted_text(options_.stack));
    if (!reports_.empty()) return;
    throw Error(concat(
        "no stack in ", stack_name(), ". Heddle reads those of gdb, lldb, the sanitizers, Valgrind, glog, ",
        "Abseil, folly, Boost.Stacktrace, std::stacktrace, backtrace_symbols, macOS and Visual Studio"));
  }

  std::vector<std::string> class_names() {
    if (!options_.class_name.empty()) return {options_.class_name};
    const Budget::Building building(budget_);
    std::vector<std::string> names = infer_classes(reports_, list_classes(subject_of(recipe_for(""))));
    names.resize(std::min(names.size(), kMostClassesTried));
    return names;
  }

  // The outermost class of a stack may be abstract, or impossible to construct; then the next one will do.
  void search_classes() {
    std::string first_error;
    for (const std::string& name : class_names()) {
      try {
        if (search_class(*build_class(name))) return;
      } catch (const Error& error) {
        if (budget_.stats().tests > 0) throw;
        if (first_error.empty()) first_error = error.what();
      }
    }
    throw Error(first_error.empty() ? no_frame_message() : first_error);
  }

  // Some methods, such as swap, are called only if they are named. A stack names them too.
  std::unique_ptr<ClassUnderTest> build_class(const std::string& name) {
    reporter_.set_activity(concat("compiling ", name));
    ClassRecipe recipe = recipe_for(name);
    auto subject = std::make_unique<ClassUnderTest>(recipe, settings_.search, budget_);
    const UncalledMethod* uncalled = uncalled_in_stack(subject->model());
    if (uncalled == nullptr || !recipe.options.methods.empty()) return subject;
    recipe.options.methods = {uncalled->name, "*"};
    return std::make_unique<ClassUnderTest>(recipe, settings_.search, budget_);
  }

  // False if the stack has no frame in its code.
  bool search_class(ClassUnderTest& subject) {
    const CodeIndex code(subject.sites());
    const std::optional<FailureTarget> target = find_target(reports_, code, subject.model());
    if (const UncalledMethod* uncalled = uncalled_in_stack(subject.model())) {
      const std::string text =
          concat(uncalled->signature, " is in the stack but is not called: ", uncalled->reason);
      if (!target) throw Error(text);
      reporter_.warn(text);
    }
    if (!target) return false;
    for (const UncalledMethod& skipped : subject.model().skipped) {
      reporter_.report().scope.skipped.push_back({skipped.name, skipped.reason});
    }
    for (const std::string& warning : subject.warnings()) reporter_.warn(warning);
    reporter_.report().scope.subject = subject.model().name;
    say_what_was_understood(*target, code, subject.model());
    reporter_.set_activity(subject.model().name);
    search_for_failure({subject, code, *target}, subject, reporter_, options_.pruning, !options_.no_rank);
    return true;
  }

  void say_what_was_understood(const FailureTarget& target, const CodeIndex& code, const ClassModel& model) {
    constexpr size_t kLabelWidth = 18;
    reporter_.say(concat("heddle: understood from ", stack_name(), ", line ", target.line));
    for (auto [label, text] : describe(target, code, model)) {
      reporter_.say(concat("  ", label, std::string(kLabelWidth - label.size(), ' '), text));
      std::ranges::replace(label, ' ', '_');
      reporter_.report().details[label] = text;
    }
    reporter_.say("");
    if (target.drifted) {
      reporter_.warn("the stack's line numbers do not fit these sources, so frames are matched by function");
    }
  }

  // A public method of the stack of which the harness has no overload.
  const UncalledMethod* uncalled_in_stack(const ClassModel& model) const {
    for (const UncalledMethod& skipped : model.skipped) {
      if (std::ranges::count(model.operations, skipped.name, &Operation::name) > 0) continue;
      const FunctionName name = parse_function_name(concat(model.qualified_name, "::", skipped.name));
      const auto is_it = [&](const PastedFrame& frame) { return frame.function == name; };
      const auto has_it = [&](const PastedStack& stack) { return std::ranges::any_of(stack.frames, is_it); };
      if (std::ranges::any_of(reports_[0].stacks, has_it)) return &skipped;
    }
    return nullptr;
  }

  std::string no_frame_message() const {
    constexpr size_t kFramesShown = 4;
    std::vector<std::string> files = options_.sources;
    files.insert(files.begin(), options_.header);
    std::vector<std::string> functions;
    for (const PastedFrame& frame : reports_[0].stacks[0].frames) {
      if (!frame.function.empty() && functions.size() < kFramesShown)
        functions.push_back(frame.function.text());
    }
    const std::string advice = functions.empty()
                                   ? "Its frames have no names: symbolise it first"
                                   : concat("It starts in ", printable(join(functions, ", ")),
                                            ". Give the header and the sources that define its functions");
    return concat("no frame of the stack in ", stack_name(), " lies in ", join(files, " or "), ". ", advice);
  }

  const ReproduceOptions& options_;
  const Settings& settings_;
  Budget budget_;
  Reporter reporter_;
  std::vector<CrashReport> reports_;
};

}  // namespace

int reproduce(const ReproduceOptions& options, const Settings& settings) {
  return ReproduceJob(options, settings).run();
}

}  // namespace heddle
