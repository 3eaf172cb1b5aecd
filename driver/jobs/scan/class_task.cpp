#include "jobs/scan/class_task.h"

#include <llvm/ADT/STLExtras.h>

#include "frontend/cache.h"
#include "heddle/abi/wire.h"
#include "jobs/diff/diff_search.h"
#include "report/formats.h"
#include "support/children.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr double kMostBuildSeconds = 3600;
// For shrinking and confirming what was found at the last moment.
constexpr double kMostOvertimeSeconds = 120;
// Without --time, for a class that an earlier scan has searched: whoever edits and scans again is waiting.
constexpr double kMostSecondsIfEdited = 12;
constexpr double kMostSecondsIfSame = 1;

std::string learnt_file(const ScanCandidate& candidate, const SearchOptions& options) {
  const std::string key =
      concat(candidate.file, '\n', candidate.name, '\n', options.seed, '\n', wire::encode(Plan()).size());
  return cache_folder("learnt") / hex(stable_hash(key), 16);
}

bool is_repeatable(const SearchOptions& options) { return options.executions && !options.seconds; }

// Throws the error of the first.
uint32_t first_that_builds(const std::vector<ClassRecipe>& recipes, Budget& budget, bool& is_cached) {
  const Budget::Building building(budget);
  std::exception_ptr first_error;
  for (uint32_t index = 0; index < recipes.size() && (index == 0 || !interrupted()); ++index) {
    // Another header helps only if the first does not compile, and then that is the error to tell.
    try {
      is_cached = build_harness(subject_of(recipes[index])).cached;
      return index;
    } catch (const RemediableError&) {
      if (index + 1 == recipes.size() || recipes[index + 1].header != recipes[index].header) throw;
      if (!first_error) first_error = std::current_exception();
    } catch (const Error&) {
      if (!first_error) first_error = std::current_exception();
    }
  }
  std::rethrow_exception(first_error);
}

CheckShare share_of(ClassTask& task, double most_seconds) {
  const auto [at_least, at_most] = task.share;
  if (at_most == 0) return {.prefix = "", .learnt = &task.learnt};
  const double until = std::min(at_most, most_seconds);
  return {.prefix = "",
          .at_least = std::min(at_least / at_most, until < at_most ? until / at_most / 2 : 1),
          .until = until / at_most,
          .learnt = &task.learnt};
}

// Null if the class is new, or its old version cannot be built.
std::unique_ptr<Versions> both_versions(const ClassTask& task, Budget& budget, ClassResult& result) {
  const ClassRecipe& recipe = task.recipes[result.recipe];
  try {
    if (const auto recipes = task.change->recipes_of(recipe))
      return std::make_unique<Versions>(*recipes, task.change->origins_of(*recipes), task.search, budget);
    result.notes.emplace_back("It is new, and was checked alone.");
  } catch (const Error& error) {
    result.notes.push_back(
        concat("It was checked alone, since it could not be compared: ", lines_of(error.what()).front()));
  }
  return nullptr;
}

void compare(Versions& versions, Reporter& reporter, ClassResult& result) {
  result.warnings = versions[Version::New].warnings();
  result.is_unchanged = !versions.change().needs_search();
  if (result.is_unchanged) return;
  const Tested tested =
      DiffSearch(versions, {.allow_fixes = true, .allow_changes = true, .notes_lines = true}, reporter).run();
  // Of the methods, only those that have changed were to be called.
  const ClassModel& model = versions[Version::New].model();
  Scope& scope = reporter.report().scope;
  if (!versions.change().affects_all) scope.skipped.clear();
  for (const uint32_t method : versions.change().affects_all ? std::vector<uint32_t>() : model.methods()) {
    if (!versions.change().includes(Version::New, method) || tested.operations.contains(method)) continue;
    scope.skipped.push_back({model.operations[method].signature, tested.objections.contains(method)
                                                                     ? tested.objections.at(method)
                                                                     : "no test that was run calls it"});
  }
  if (scope.methods.empty() && reporter.report().findings.empty() && !interrupted())
    throw Error("no test of what has changed could be run");
}

}  // namespace

bool guesses_roles(const ScanCandidate& candidate, const Settings& settings) {
  const ClassOptions options = settings.class_options(candidate.name);
  return !candidate.roles.empty() && options.one_thread.empty() &&
         RuleSet(options.no_rules).has(Rule::OneProducer);
}

std::vector<ClassRecipe> recipes_of(const ScanCandidate& candidate, const Project& project,
                                    const Settings& settings) {
  const Words libraries = project.libraries.empty() ? Words() : Words{"-Wl,--as-needed"} + project.libraries;
  std::vector<ClassRecipe> recipes;
  for (const auto& [header, name, includes] : candidate.approaches) {
    ClassOptions options = settings.class_options(name);
    options.build_dir = project.database;
    options.is_scanned = true;
    options.guesses_contract =
        !llvm::is_contained({Sign::None, Sign::Comment, Sign::Annotation}, candidate.sign);
    if (guesses_roles(candidate, settings)) options.one_thread = candidate.roles;
    if (options.methods.empty() && RuleSet(options.no_rules).has(Rule::Assignment))
      llvm::append_range(options.exclude, candidate.unlocked);
    llvm::append_range(options.includes, includes);
    llvm::append_range(options.exclude, candidate.excludes);
    recipes.push_back({header, {}, name, project.flags + libraries, std::move(options)});
  }
  return recipes;
}

SearchOptions options_for_one(SearchOptions options, size_t slots) {
  options.jobs = std::max<uint32_t>(options.jobs / slots, 1);
  options.memory_megabytes = std::max<uint32_t>(options.memory_megabytes / slots, 1);
  options.shard = 0;
  options.shards = 1;
  options.min_executions = 0;
  // Only the scan can tell that an id has matched in no class.
  std::erase_if(options.suppress, [](const std::string& name) { return kind_in_id(name).has_value(); });
  for (std::string* path : {&options.json, &options.junit, &options.sarif, &options.html}) path->clear();
  return options;
}

ClassResult run_task(ClassTask task) {
  limit_child_time(kMostBuildSeconds);
  SearchOptions& options = task.search;
  const bool is_brief = task.is_repeat && !options.seconds;
  if (task.share.at_most > 0) options.seconds = task.share.at_most;
  options.seed += task.learnt.searches;
  Budget budget(options);
  Reporter reporter("check", options, budget);
  if (task.wants_passing) reporter.keep_passing();
  ClassResult result;
  const auto search = [&] {
    for (ClassRecipe& recipe : task.recipes) recipe.options.reads_private_members = task.change != nullptr;
    bool is_cached = false;
    result.recipe = first_that_builds(task.recipes, budget, is_cached);
    const std::unique_ptr<Versions> versions =
        task.change == nullptr ? nullptr : both_versions(task, budget, result);
    limit_child_time(options.seconds ? *options.seconds + kMostOvertimeSeconds : kMostBuildSeconds);
    if (versions) return compare(*versions, reporter, result);
    ClassUnderTest subject(task.recipes[result.recipe], options, budget);
    result.warnings = subject.warnings();
    llvm::append_range(result.notes, subject.harness().notes);
    reporter.report().scope.subject = subject.model().name;
    const double brief = is_cached ? kMostSecondsIfSame : kMostSecondsIfEdited;
    check_class(subject, share_of(task, is_brief ? brief : task.share.at_most), reporter);
  };
  try {
    reporter.conduct([&] {
      try {
        search();
      } catch (const RemediableError& error) {
        result.remedy = error.remedy();
        throw;
      }
    });
  } catch (const Error& error) {
    reporter.report().error = error.what();
  }
  result.report = format_json(reporter.report());
  result.learnt = std::move(task.learnt);
  return result;
}

Learnt load_learnt(const ScanCandidate& candidate, const SearchOptions& options) {
  Learnt learnt;
  const std::optional<std::string> bytes =
      is_repeatable(options) ? std::nullopt : read_cached(learnt_file(candidate, options));
  return bytes && wire::decode(*bytes, learnt) ? learnt : Learnt();
}

void save_learnt(const ScanCandidate& candidate, const SearchOptions& options, const Learnt& learnt) {
  if (!is_repeatable(options)) write_cached(learnt_file(candidate, options), wire::encode(learnt));
}

}  // namespace heddle
