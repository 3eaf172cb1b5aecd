#include "jobs/diff/versions.h"

#include <utility>

#include "scenario/text.h"

namespace heddle {

Versions::Versions(const Both<ClassRecipe>& recipes, Origins origins, const SearchOptions& options,
                   Budget& budget)
    : origins_(std::move(origins)) {
  const Budget::Building building(budget);
  // A worker dies with the thread that started it, so only the builds run side by side.
  for_each_version(
      [&](Version version) { code_[version] = hash_code(build_harness(subject_of(recipes[version]))); });
  for (const Version version : kVersions) {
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
  for (const Call& call : all_calls(model, scenario)) {
    if (!counterparts_[version][call.operation]) return std::nullopt;
  }
  Both<Scenario> both;
  both[version] = scenario;
  try {
    both[other_than(version)] = load_scenario(readers_[other_than(version)], store_scenario(model, scenario));
  } catch (const Error&) {
    return std::nullopt;
  }
  return both;
}

bool runs_in_threads(const ClassUnderTest& subject, uint32_t operation) {
  const OperationKind kind = subject.model().operations[operation].kind;
  return (kind == OperationKind::Method || kind == OperationKind::Static) &&
         subject.contract().may_overlap(operation);
}

}  // namespace heddle
