#include "jobs/diff/versions.h"

#include <algorithm>
#include <future>
#include <utility>

#include "jobs/diff/code_hash.h"
#include "scenario/text.h"
#include "support/error.h"
#include "support/text.h"

namespace heddle {
namespace {

void for_each_version(const auto& work) {
  const auto labelled = [&](Version version) {
    try {
      work(version);
    } catch (const Error& error) {
      throw Error(concat("in the ", name_of(version), " version: ", error.what()));
    }
  };
  std::future<void> newer = std::async(std::launch::async, labelled, Version::New);
  labelled(Version::Old);
  newer.get();
}

}  // namespace

Versions::Versions(const Both<ClassRecipe>& recipes, Both<std::string> folders, const SearchOptions& options,
                   Budget& budget)
    : folders_(std::move(folders)) {
  // A worker dies with the thread that started it, so only the builds run side by side.
  {
    const Budget::Building building(budget);
    for_each_version([&](Version version) { build_harness(subject_of(recipes[version])); });
  }
  for (const Version version : kVersions) {
    subjects_[version] = std::make_unique<ClassUnderTest>(recipes[version], options, budget);
  }
}

std::optional<Both<Scenario>> Versions::for_both(Version version, const Scenario& scenario) const {
  Both<Scenario> both;
  both[version] = scenario;
  try {
    const std::string stored = store_scenario((*this)[version].model(), scenario);
    both[other_than(version)] = load_scenario((*this)[other_than(version)].model(), stored);
  } catch (const Error&) {
    return std::nullopt;
  }
  return both;
}

ApiChange Versions::api_change() const {
  const Budget::Building building((*this)[Version::New].explorer().budget());
  Both<CodeHashes> hashes;
  for_each_version([&](Version version) { hashes[version] = hash_code((*this)[version].harness()); });

  ApiChange change;
  change.affects_all = hashes[Version::Old].start_up != hashes[Version::New].start_up;
  const std::vector<Operation>& older = (*this)[Version::Old].model().operations;
  const std::vector<Operation>& newer = (*this)[Version::New].model().operations;
  for (const Operation& operation : older) {
    if (std::ranges::count(newer, operation.signature, &Operation::signature) == 0)
      change.removed.push_back(operation.signature);
  }
  for (uint32_t index = 0; index < newer.size(); ++index) {
    const auto before = std::ranges::find(older, newer[index].signature, &Operation::signature);
    if (before == older.end()) {
      change.added.push_back(newer[index].signature);
    } else if (hashes[Version::Old].operations[before - older.begin()] !=
               hashes[Version::New].operations[index]) {
      change.changed.push_back(newer[index].signature);
      const bool is_method =
          newer[index].kind == OperationKind::Method || newer[index].kind == OperationKind::Static;
      change.affects_all |= !is_method || !(*this)[Version::New].contract().may_overlap(index);
    }
  }
  return change;
}

std::set<uint32_t> Versions::operations(Version version, const std::vector<std::string>& signatures) const {
  const std::vector<Operation>& all = (*this)[version].model().operations;
  std::set<uint32_t> found;
  for (uint32_t index = 0; index < all.size(); ++index) {
    if (std::ranges::count(signatures, all[index].signature) > 0) found.insert(index);
  }
  return found;
}

}  // namespace heddle
