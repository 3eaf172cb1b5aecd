// Lines 1 to 15 of CONDIFF's figure 3. The paper finds changed methods in the source and draws tests at
// random. Here a method has changed if any code that it reaches has, and the tests come from the generator of
// `heddle check`, once for each version, since a pair that one version serialises may be the very one to
// split in the other.
#include "jobs/diff/diff.h"

#include <memory>
#include <utility>

#include "jobs/check/coverage.h"
#include "jobs/diff/checkout.h"
#include "jobs/diff/comparison.h"
#include "scenario/text.h"
#include "support/error.h"
#include "support/files.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr int kMostRoundsWithoutTests = 1000;

class DiffSearch {
 public:
  DiffSearch(Versions& versions, const ApiChange& change, const DiffOptions& options, Reporter& reporter)
      : versions_(versions),
        reporter_(reporter),
        comparison_(versions,
                    {.filter = !options.no_filter && scenarios().empty(), .allow_fixes = options.allow_fixes},
                    reporter),
        coverage_(versions[Version::New]) {
    for (const Version version : kVersions) {
      generators_[version] = std::make_unique<Generator>(versions[version], Guidance::Guided);
      if (!change.affects_all) generators_[version]->focus_on(versions.operations(version, change.changed));
      const std::vector<std::string>& own = version == Version::Old ? change.removed : change.added;
      for (const uint32_t operation : versions.operations(version, own)) {
        generators_[version]->leave_out(operation,
                                        concat("the ", name_of(other_than(version)), " version lacks it"));
      }
    }
  }

  void run() {
    try {
      scenarios().empty() ? search_generated() : search_given();
    } catch (const Stopped&) {
      // The counts so far are still worth having.
      reporter_.report().exhaustive = false;
    }
    Report& report = reporter_.report();
    coverage_.summarise_methods(*generators_[Version::New], "", report.scope);
    comparison_.finish();
    if (report.findings.empty() && !interrupted()) coverage_.require_tested(*generators_[Version::New]);
  }

 private:
  const std::vector<std::string>& scenarios() const {
    return versions_[Version::New].recipe().options.scenarios;
  }

  void search_generated() {
    Version turn = Version::New;
    for (int barren = 0; barren < kMostRoundsWithoutTests && !reporter_.should_stop();
         turn = other_than(turn)) {
      barren = run_round(turn) ? 0 : barren + 1;
    }
  }

  // False if it had no test.
  bool run_round(Version version) {
    std::vector<Test> generated;
    std::vector<ComparedTest> tests;
    for (Test& test : generators_[version]->next_round()) {
      comparison_.drop_differing_observers(version, test.scenario);
      std::optional<Both<Scenario>> both = versions_.for_both(version, test.scenario);
      if (!both) continue;
      tests.push_back({std::move(*both), test.plan});
      generated.push_back(std::move(test));
    }
    comparison_.compare(tests);
    for (size_t index = 0; index < tests.size(); ++index) {
      const Behaviours& own = tests[index].behaviours[version];
      generators_[version]->learn(generated[index], own.covered,
                                  {own.executions, own.events, own.work + tests[index].serial[version].work});
      if (tests[index].compared) coverage_.add(tests[index].scenarios[Version::New]);
    }
    return !tests.empty();
  }

  void search_given() {
    std::vector<Both<Scenario>> given;
    for (const std::string& text : scenarios()) {
      std::optional<Both<Scenario>> both =
          versions_.for_both(Version::New, generators_[Version::New]->read_scenario(text));
      if (!both) throw Error(concat("--scenario '", text, "' makes a call that the old version lacks"));
      coverage_.add((*both)[Version::New]);
      given.push_back(std::move(*both));
    }
    reporter_.report().exhaustive = comparison_.compare_to_the_end(given);
  }

  Versions& versions_;
  Reporter& reporter_;
  Comparison comparison_;
  Coverage coverage_;
  Both<std::unique_ptr<Generator>> generators_;
};

// False if there is nothing to search.
bool announce(const ApiChange& change, const std::string& class_name, Reporter& reporter) {
  for (const auto& [label, signatures] :
       {std::pair("changed", &change.changed), {"added", &change.added}, {"removed", &change.removed}}) {
    reporter.report().scope.details[label] = *signatures;
    if (!signatures->empty()) reporter.say(concat(label, ": ", join(*signatures, ", ")));
  }
  if (change.affects_all || !change.changed.empty()) return true;
  const bool same_methods = change.added.empty() && change.removed.empty();
  reporter.say(
      same_methods
          ? concat("The two versions of ", class_name, " are identical: they compile to the same code.")
          : "The methods that both versions have are identical. Test the added ones with heddle check.");
  reporter.report().details["identical"] = same_methods;
  return false;
}

}  // namespace

int diff(const DiffOptions& options, const Settings& settings) {
  Budget budget(settings.search);
  Reporter reporter("diff", settings.search, budget);
  return reporter.conduct([&] {
    reporter.report().scope.subject = options.class_name;
    reporter.set_activity("compiling");
    const ClassRecipe recipe = {options.header, options.sources, options.class_name, settings.rest,
                                settings.class_options(options.class_name)};
    Both<std::string> folders;
    Both<ClassRecipe> recipes;
    for (const Version version : kVersions) {
      const Budget::Building building(budget);
      const std::string& given = version == Version::Old ? options.old_version : options.new_version;
      folders[version] =
          folder_of_version(given, absolute_path("revisions", absolute_path(settings.search.out)));
      recipes[version] =
          recipe_in(recipe, folders[version], concat("the ", name_of(version), " version (", given, ")"));
    }
    Versions versions(recipes, folders, settings.search, budget);
    for (const std::string& warning : versions[Version::New].warnings()) reporter.warn(warning);
    const ApiChange change = versions.api_change();
    reporter.set_activity(options.class_name);
    if (announce(change, options.class_name, reporter)) DiffSearch(versions, change, options, reporter).run();
  });
}

}  // namespace heddle
