#include "jobs/reproduce/reproduce.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/ConvertUTF.h>

#include <algorithm>
#include <deque>
#include <memory>

#include "jobs/reproduce/candidates.h"
#include "jobs/reproduce/classes.h"
#include "jobs/reproduce/headers.h"
#include "jobs/reproduce/search.h"
#include "support/error.h"
#include "support/files.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr size_t kMostClassesTried = 6;
constexpr size_t kMostHeadersTried = 4;

// A class in whose code the stack has frames.
struct ClassInStack {
  ClassInStack(std::unique_ptr<ClassUnderTest> built, CodeIndex index, FailureTarget failure)
      : subject(std::move(built)),
        code(std::move(index)),
        target(std::move(failure)),
        generator(*subject, Guidance::Guided) {}

  std::unique_ptr<ClassUnderTest> subject;
  CodeIndex code;
  FailureTarget target;
  Generator generator;
};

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
      headers_ = headers();
      if (!search_classes()) search_without_frames();
    });
    if (status == kExitError) return status;
    return status == kExitFinding ? kExitClean : kExitFinding;
  }

 private:
  std::string stack_name() const { return options_.stack == "-" ? "standard input" : options_.stack; }

  ClassRecipe recipe_for(const std::string& header, const std::string& name) const {
    return {header, options_.sources, name, settings_.rest, settings_.class_options(name)};
  }

  void read_reports() {
    const Budget::Building reading(budget_);  // A large log must not use up the search's time.
    text_ = read_pasted_text(options_.stack);
    reports_ = read_crash_reports(text_);
    if (!reports_.empty() || read_stated_failure(text_).line != 0) return;
    throw Error(concat("no stack in ", stack_name(), ", and no message that names a failure. Paste what the ",
                       "debugger, the sanitizer or the program printed, or run heddle check"));
  }

  std::vector<ClassSummary> classes_of(const std::string& header) {
    const Budget::Building building(budget_);
    return list_classes(subject_of(recipe_for(header, "")));
  }

  std::deque<std::string> headers() {
    if (!options_.header.empty()) return {options_.header};
    const std::string folder = settings_.class_options(options_.class_name).build_dir;
    if (folder.empty()) throw Error("name the class's HEADER, or give -p BUILD-DIR to have it found");
    const Budget::Building reading(budget_);
    std::vector<std::string> paths = infer_headers(reports_, CompileDatabase(folder));
    if (paths.empty()) {
      throw Error(concat("no frame of the stack in ", stack_name(), " lies in the project of ", folder,
                         ". Name a header, to search it for failures of that kind"));
    }
    paths.resize(std::min(paths.size(), kMostHeadersTried));
    // The innermost frames are often those of a helper that counts on its owner's lock.
    const auto shared =
        std::ranges::find_if(paths, [&](const std::string& path) { return synchronises(path); });
    if (shared != paths.end()) std::rotate(paths.begin(), shared, shared + 1);
    return {paths.begin(), paths.end()};
  }

  bool synchronises(const std::string& header) {
    try {
      return std::ranges::any_of(classes_of(header), &ClassSummary::synchronises);
    } catch (const Error&) {
      return false;  // Its turn will show why.
    }
  }

  // Runs `attempt`, and keeps the first error for the case that no class will do.
  void try_building(const std::function<void()>& attempt) {
    try {
      attempt();
    } catch (const Error& error) {
      if (interrupted()) throw;
      if (first_error_.empty()) first_error_ = error.what();
    }
  }

  // One for each header. The outermost class of a stack may be abstract, or impossible to construct; then the
  // next one will do.
  std::unique_ptr<ClassInStack> next_class() {
    std::unique_ptr<ClassInStack> found;
    for (; !found && !headers_.empty() && !reports_.empty(); headers_.pop_front()) {
      const std::string& header = headers_.front();
      std::vector<std::string> names = {options_.class_name};
      if (options_.class_name.empty()) {
        names.clear();
        try_building([&] { names = infer_classes(reports_, classes_of(header)); });
      }
      for (size_t index = 0; !found && index < std::min(names.size(), kMostClassesTried); ++index)
        try_building([&] { found = with_target(build_class(header, names[index])); });
    }
    return found;
  }

  // False if the stack has no frame in the code.
  bool search_classes() {
    std::unique_ptr<ClassInStack> next = next_class();
    if (!next && !first_error_.empty()) throw Error(first_error_);
    if (!next) return false;
    while (next) {
      const std::unique_ptr<ClassInStack> current = std::move(next);
      announce(*current->subject);
      say_what_was_understood(current->target, current->code, current->subject->model());
      search_for_failure({*current->subject, current->code, current->target}, *current->subject,
                         current->generator, reporter_, options_.pruning, !options_.no_rank,
                         [&] { return (next = next_class()) != nullptr; });
    }
    return true;
  }

  // Some methods, such as swap, are called only if they are named. A stack names them too.
  std::unique_ptr<ClassUnderTest> build_class(const std::string& header, const std::string& name) {
    reporter_.set_activity(concat("compiling ", name));
    ClassRecipe recipe = recipe_for(header, name);
    auto subject = std::make_unique<ClassUnderTest>(recipe, settings_.search, budget_);
    const UncalledMethod* uncalled = uncalled_in_stack(subject->model());
    if (uncalled == nullptr || !recipe.options.methods.empty()) return subject;
    recipe.options.methods = {uncalled->name, "*"};
    return std::make_unique<ClassUnderTest>(recipe, settings_.search, budget_);
  }

  // Null if the stack has no frame in its code. Throws Error if no object can be made.
  std::unique_ptr<ClassInStack> with_target(std::unique_ptr<ClassUnderTest> subject) {
    CodeIndex code(subject->sites());
    std::optional<FailureTarget> target = find_target(reports_, code, subject->model());
    if (const UncalledMethod* uncalled = uncalled_in_stack(subject->model())) {
      const std::string text =
          concat(uncalled->signature, " is in the stack but is not called: ", uncalled->reason);
      if (!target) throw Error(text);
      reporter_.warn(text);
    }
    if (!target) return nullptr;
    return std::make_unique<ClassInStack>(std::move(subject), std::move(code), std::move(*target));
  }

  void announce(const ClassUnderTest& subject) {
    Scope& scope = reporter_.report().scope;
    for (const UncalledMethod& skipped : subject.model().skipped)
      scope.skipped.push_back({skipped.name, skipped.reason});
    for (const std::string& warning : subject.warnings()) reporter_.warn(warning);
    scope.subject = subject.model().name;
    reporter_.set_activity(subject.model().name);
  }

  // The names of classes and namespaces show that the stack is of other code. Those of C functions do not.
  bool is_of_other_code() const {
    const auto is_member = [](const PastedFrame& frame) { return frame.function.is_users_member(); };
    return !reports_.empty() && std::ranges::any_of(reports_[0].stacks[0].frames, is_member);
  }

  void search_without_frames() {
    if (options_.header.empty() || is_of_other_code()) throw Error(no_frame_message());
    StatedFailure failure = read_stated_failure(text_);
    if (!reports_.empty() && (reports_[0].sign > failure.sign || failure.line == 0))
      failure = {reports_[0].sign, reports_[0].exception, reports_[0].line};
    std::vector<std::string> names = {options_.class_name};
    if (options_.class_name.empty()) names = shared_classes(classes_of(options_.header));
    if (names.empty()) throw Error(concat(options_.header, " has no class and no function"));
    say_understood(failure.line, {{"class", join(names, ", ")},
                                  {"point of failure", "not known: no frame lies in this code"},
                                  {"failure", describe(failure.sign, failure.exception)}});
    Report& report = reporter_.report();
    report.details["reproduced"] = false;
    report.details["candidates_only"] = true;
    report.scope.notes.push_back(concat("Only failures of the pasted kind were looked for. Without a frame, ",
                                        "nothing shows that a candidate is the one in ", stack_name(), '.'));
    std::vector<std::string> searched;
    for (size_t index = 0; index < names.size() && (index == 0 || !reporter_.should_stop()); ++index) {
      const double spent = budget_.fraction_spent();
      try {
        const std::unique_ptr<ClassUnderTest> subject = build_class(options_.header, names[index]);
        announce(*subject);
        search_for_candidates(failure, *subject, reporter_,
                              spent + ((1 - spent) / static_cast<double>(names.size() - index)));
        searched.push_back(names[index]);
      } catch (const Error& error) {
        if (interrupted() || (searched.empty() && index + 1 == names.size())) throw;
        reporter_.warn(concat(names[index], " was not tested: ", error.what()));
      }
    }
    report.scope.subject = join(searched, ", ");
  }

  void say_understood(size_t line, const std::vector<std::pair<std::string, std::string>>& rows) {
    constexpr size_t kLabelWidth = 18;
    reporter_.say(concat("heddle: understood from ", stack_name(), ", line ", line));
    for (auto [label, text] : rows) {
      reporter_.say(concat("  ", label, std::string(kLabelWidth - label.size(), ' '), text));
      std::ranges::replace(label, ' ', '_');
      reporter_.report().details[label] = text;
    }
    reporter_.say("");
  }

  void say_what_was_understood(const FailureTarget& target, const CodeIndex& code, const ClassModel& model) {
    say_understood(target.line, describe(target, code, model));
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
      if (!reports_.empty() && std::ranges::any_of(reports_[0].stacks, has_it)) return &skipped;
    }
    return nullptr;
  }

  std::string no_frame_message() const {
    constexpr size_t kFramesShown = 4;
    std::vector<std::string> files = options_.sources;
    files.insert(files.begin(), options_.header.empty() ? "a class that can be tested" : options_.header);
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
  std::string text_;
  std::vector<CrashReport> reports_;
  std::deque<std::string> headers_;  // Those that have not had their turn.
  std::string first_error_;
};

}  // namespace

int reproduce(const ReproduceOptions& options, const Settings& settings) {
  return ReproduceJob(options, settings).run();
}

}  // namespace heddle
