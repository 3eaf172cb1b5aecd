#include "jobs/diff/versions.h"

#include <algorithm>
#include <utility>

#include "classes/clock_dependence.h"
#include "scenario/storage.h"

namespace heddle {
namespace {

bool has_method(const ClassModel& model, const std::string& pattern) {
  const auto is_named = [&](const auto& method) {
    return method_matches(pattern, method.name, method.signature);
  };
  return std::ranges::any_of(model.operations, is_named) || std::ranges::any_of(model.skipped, is_named);
}

// --method may name one that the change has added, which the old version's build refuses.
Harness build_version(ClassRecipe& recipe, Version version) {
  try {
    return build_harness(subject_of(recipe));
  } catch (const Error&) {
    std::vector<std::string>& methods = recipe.options.methods;
    if (version == Version::New || methods.size() < 2) throw;
    Subject whole = subject_of(recipe);
    whole.methods.clear();
    const ClassModel model = build_harness(whole).model;
    if (std::erase_if(methods, [&](const std::string& name) { return !has_method(model, name); }) == 0 ||
        methods.empty())
      throw;
    return build_harness(subject_of(recipe));
  }
}

// One contract serves both versions. A name that neither has is still an error.
void drop_foreign_methods(ClassOptions& options, const ClassModel& own, const ClassModel& other) {
  const auto is_foreign = [&](const std::string& name) {
    return !has_method(own, name) && has_method(other, name);
  };
  for (std::vector<std::string>* names : {&options.setup_only, &options.may_fail, &options.approximate,
                                          &options.ends, &options.shares, &options.destroy_after})
    std::erase_if(*names, is_foreign);
  for (std::vector<std::string>& role : options.one_thread) std::erase_if(role, is_foreign);
  std::erase(options.one_thread, std::vector<std::string>());
}

}  // namespace

Versions::Versions(Both<ClassRecipe> recipes, Origins origins, const SearchOptions& options, Budget& budget)
    : origins_(std::move(origins)) {
  const Budget::Building building(budget);
  // A worker dies with the thread that started it, so only the builds run side by side.
  Both<ClassModel> models;
  for_each_version([&](Version version) {
    recipes[version].options.reads_private_members = true;
    recipes[version].options.instantiates_as_project = false;
    const Harness harness = build_version(recipes[version], version);
    models[version] = harness.model;
    code_[version] = hash_code(harness);
  });
  for (const Version version : kVersions) {
    drop_foreign_methods(recipes[version].options, models[version], models[other_than(version)]);
    databases_[version] = recipes[version].options.build_dir;
    subjects_[version] = std::make_unique<ClassUnderTest>(recipes[version], options, budget);
  }
  matching_ =
      std::make_unique<SiteMatching>(subjects_[Version::Old]->sites(), subjects_[Version::New]->sites());
  faults_ = std::make_unique<FaultMatching>(*matching_);
  match_operations();
}

void Versions::match_operations() {
  counterparts_ = match_methods({{&subjects_[Version::Old]->model(), &subjects_[Version::New]->model()}},
                                {{code_[Version::Old].operations, code_[Version::New].operations}});
  change_.affects_all = code_[Version::Old].start_up != code_[Version::New].start_up;
  for (const Version version : kVersions) {
    const Version other = other_than(version);
    readers_[version] = subjects_[version]->model();
    for (uint32_t index = 0; index < counterparts_[version].size(); ++index) {
      const std::optional<uint32_t> match = counterparts_[version][index];
      Operation& operation = readers_[version].operations[index];
      operation.signature = match ? subjects_[other]->model().operations[*match].signature : "";
      if (is_observation(operation)) continue;
      if (!match) {
        change_.unmatched[version].insert(index);
      } else if (code_[version].operations[index] != code_[other].operations[*match]) {
        change_.changed[version].insert(index);
        change_.affects_all |= !runs_in_threads(*subjects_[version], index);
      }
    }
  }
}

std::optional<Both<Scenario>> Versions::for_both(Version version, const Scenario& scenario) const {
  const ClassModel& model = subjects_[version]->model();
  for (const Step& call : all_calls(model, scenario)) {
    if (!counterparts_[version][call.operation]) return std::nullopt;
  }
  Both<Scenario> both;
  both[version] = scenario;
  try {
    both[other_than(version)] = load_scenario(readers_[other_than(version)], store_scenario(model, scenario));
  } catch (const Error&) {
    return std::nullopt;
  }
  // What is left to end may differ, if the protocol has changed.
  const auto matches = [&](const Step& ours, const Step& theirs) {
    return counterparts_[version][ours.operation] == theirs.operation;
  };
  const Version other = other_than(version);
  if (!std::ranges::equal(teardown_of(model, scenario), teardown_of(subjects_[other]->model(), both[other]),
                          matches))
    return std::nullopt;
  return both;
}

TestRules Versions::rules_of(Version version, const Scenario& scenario) const {
  TestRules rules = heddle::rules_of(*subjects_[version], scenario);
  if (address_dependent_[version].empty()) return rules;
  const std::vector<Step> calls = all_calls(subjects_[version]->model(), scenario);
  for (size_t index = 0; index < calls.size(); ++index) {
    if (!address_dependent_[version].contains(calls[index].operation)) continue;
    rules.calls[index].approximate = true;
    rules.calls[index].is_private_state = false;
  }
  return rules;
}

bool Versions::learn_address_dependence(const Both<Scenario>& scenarios) {
  const Contract& contract = subjects_[Version::New]->contract();
  if (!contract.uses(Rule::Address)) return false;
  const size_t known = address_dependent_[Version::New].size();
  for (const Version version : kVersions) {
    ClassUnderTest& subject = *subjects_[version];
    for (const uint32_t call :
         address_dependent_calls(encode(subject.model(), scenarios[version]), subject.plan(0),
                                 runner_on(subject.explorer().spare_worker()))) {
      for (const Version side : kVersions)
        address_dependent_[side].insert(all_calls(subjects_[side]->model(), scenarios[side])[call].operation);
    }
  }
  for (const uint32_t operation : address_dependent_[Version::New]) contract.note(Rule::Address, operation);
  return address_dependent_[Version::New].size() > known;
}

bool runs_in_threads(const ClassUnderTest& subject, uint32_t operation) {
  return std::ranges::count(subject.model().methods(), operation) > 0 &&
         subject.contract().may_overlap(operation);
}

bool is_observation(const Operation& operation) { return operation.kind > OperationKind::Invariant; }

}  // namespace heddle
