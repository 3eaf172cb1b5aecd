#include "jobs/diff/diff.h"

#include <utility>

#include "jobs/diff/diff_search.h"
#include "jobs/diff/recipes.h"
#include "support/files.h"

namespace heddle {
namespace {

Versions build_versions(const DiffOptions& options, const Settings& settings, Budget& budget) {
  const Budget::Building building(budget);
  const std::string scratch = absolute_path("revisions", absolute_path(settings.search.out));
  const Both<std::string> given = {{options.old_version, options.new_version}};
  const Both<Checkout> checkouts = {
      {check_out(options.old_version, scratch), check_out(options.new_version, scratch)}};
  const ClassRecipe recipe = {options.header, options.sources, options.class_name, settings.rest,
                              settings.class_options(options.class_name)};
  Both<ClassRecipe> recipes;
  for (const Version version : kVersions) {
    recipes[version] = recipe_in(recipe, checkouts, version,
                                 concat("the ", name_of(version), " version (", given[version], ")"));
  }
  return {recipes, {checkouts, recipe.options.build_dir}, settings.search, budget};
}

WrittenCode read_written_code(const Versions& versions, Budget& budget) {
  const Budget::Building building(budget);
  return WrittenCode(versions);
}

// Those that the other version lacks, or has under another name.
std::vector<std::string> own_signatures(const Versions& versions, Version version) {
  const std::vector<Operation>& own = versions[version].model().operations;
  const std::vector<Operation>& others = versions[other_than(version)].model().operations;
  std::vector<std::string> signatures;
  for (size_t index = 0; index < own.size(); ++index) {
    const std::optional<uint32_t> match = versions.counterparts(version)[index];
    if (is_observation(own[index])) continue;
    if (!match || others[*match].name != own[index].name) signatures.push_back(own[index].signature);
  }
  return signatures;
}

// False if the versions offer the same methods, which compile to the same code.
bool announce(const Versions& versions, Reporter& reporter) {
  std::vector<std::string> changed;
  for (const uint32_t operation : versions.change().changed[Version::New])
    changed.push_back(versions[Version::New].model().operations[operation].signature);
  bool differ = versions.change().affects_all;
  for (const auto& [label, signatures] : {std::pair("changed", changed),
                                          {"added", own_signatures(versions, Version::New)},
                                          {"removed", own_signatures(versions, Version::Old)}}) {
    reporter.report().scope.details[label] = signatures;
    if (!signatures.empty()) reporter.say(concat(label, ": ", join(signatures, ", ")));
    differ |= !signatures.empty();
  }
  return differ;
}

void compare_versions(Versions& versions, const WrittenCode& code, const DiffOptions& options,
                      Reporter& reporter) {
  const bool differ = announce(versions, reporter);
  const bool needs_search = versions.change().needs_search();
  const ComparisonOptions comparison = {.filter = !options.no_filter, .allow_fixes = options.allow_fixes};
  const Tested tested = needs_search ? DiffSearch(versions, comparison, reporter).run() : Tested();
  if (versions[Version::New].options().fail_fast && !reporter.report().findings.empty()) return;

  const std::vector<UntestedChange> untested = untested_changes(versions, code, tested);
  if (!needs_search) reporter.report().details["identical"] = !differ && untested.empty();
  if (!needs_search && untested.empty()) {
    reporter.say(differ ? "The methods that both versions have are identical."
                        : concat("The two versions of ", options.class_name,
                                 " are identical: they compile to the same code."));
  }
  report_untested(untested, options.allow_untested,
                  "Leave a method out with --exclude, or accept all of this with --allow-untested.",
                  reporter);
}

}  // namespace

int diff(const DiffOptions& options, const Settings& settings) {
  Budget budget(settings.search);
  Reporter reporter("diff", settings.search, budget);
  return reporter.conduct([&] {
    reporter.report().scope.subject = options.class_name;
    reporter.set_activity("compiling");
    Versions versions = build_versions(options, settings, budget);
    const WrittenCode code = read_written_code(versions, budget);
    for (const std::string& warning : versions[Version::New].warnings()) reporter.warn(warning);
    reporter.set_activity(options.class_name);
    compare_versions(versions, code, options, reporter);
  });
}

}  // namespace heddle
