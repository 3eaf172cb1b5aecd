#include "jobs/check/check.h"

#include "jobs/check/class_check.h"
#include "project/candidates.h"
#include "support/error.h"
#include "support/text.h"

namespace heddle {
namespace {

class CheckJob {
 public:
  CheckJob(const CheckOptions& options, const Settings& settings)
      : options_(options),
        settings_(settings),
        budget_(settings.search),
        reporter_("check", settings.search, budget_) {}

  int run() {
    return reporter_.conduct([&] {
      const std::vector<std::string> names =
          options_.class_name.empty() ? synchronising_classes() : std::vector{options_.class_name};
      reporter_.report().scope.subject = join(names, ", ");
      names.size() == 1 ? check_class(names.front(), "", 1) : check_classes(names);
    });
  }

 private:
  ClassRecipe recipe_for(const std::string& name) const {
    return {options_.header, options_.sources, name, settings_.rest, settings_.class_options(name)};
  }

  std::vector<std::string> synchronising_classes() {
    const Budget::Building building(budget_);
    const ClassRecipe recipe = recipe_for("");
    const std::vector<ClassSummary> classes = list_classes(subject_of(recipe));
    const std::set<std::string> shared =
        shared_in_header(recipe.header, recipe.sources, recipe.clang_flags, recipe.options.build_dir);
    std::vector<std::string> names;
    std::vector<std::string> others;
    std::string module;
    for (const ClassSummary& summary : classes) {
      if (summary.is_included) continue;
      // The code of one that only holds a lock may be in a library, or may have forgotten to take it.
      if (shared.contains(summary.name.substr(0, summary.name.find('<'))) ||
          (summary.synchronises && !summary.is_module)) {
        names.push_back(summary.name);
      } else if (summary.is_module) {
        module = summary.name;
      } else {
        others.push_back(summary.name);
      }
    }
    if (!names.empty()) return names;
    if (others.empty() && !module.empty()) return {module};
    throw Error(concat("no class in ", options_.header,
                       " locks, waits or uses atomics; name one with --class", others.empty() ? "" : ": ",
                       join(others, ", "),
                       module.empty() ? "" : concat("; or ", module, " for its free functions")));
  }

  void check_class(const std::string& name, const std::string& prefix, double until) {
    reporter_.set_activity(concat("compiling ", name));
    ClassUnderTest subject(recipe_for(name), settings_.search, budget_);
    for (const std::string& warning : subject.warnings()) reporter_.warn(warning);
    reporter_.set_activity(name);
    heddle::check_class(subject, {options_.guidance, prefix, until, until}, reporter_);
  }

  // Each gets an equal share of what is left. One that cannot be tested does not keep the others from it.
  void check_classes(const std::vector<std::string>& names) {
    std::vector<std::string> untested;
    for (size_t index = 0; index < names.size(); ++index) {
      const double spent = budget_.fraction_spent();
      try {
        if (reporter_.should_stop()) throw Error("the search ended before its turn");
        check_class(names[index],
                    names[index] + "::", spent + ((1 - spent) / static_cast<double>(names.size() - index)));
      } catch (const Error& error) {
        untested.push_back(names[index]);
        reporter_.warn(concat(names[index], " was not tested: ", error.what()));
        reporter_.report().scope.skipped.push_back(
            {names[index], std::string(lines_of(error.what()).front())});
      }
    }
    reporter_.report().exhaustive = false;
    if (untested.empty() || !reporter_.report().findings.empty()) return;
    if (untested == names) throw Error(concat("no class in ", options_.header, " could be tested"));
    throw Error(
        concat("not tested: ", some_of(untested), ". Check only the others by naming each with --class"));
  }

  const CheckOptions& options_;
  const Settings& settings_;
  Budget budget_;
  Reporter reporter_;
};

}  // namespace

int check(const CheckOptions& options, const Settings& settings) { return CheckJob(options, settings).run(); }

}  // namespace heddle
