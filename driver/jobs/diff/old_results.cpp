#include "jobs/diff/old_results.h"

#include <utility>

#include "compiler/installation.h"
#include "frontend/cache.h"
#include "heddle/abi/wire.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr size_t kMostKeptResults = 20'000;
constexpr size_t kMostKeptBehaviours = 16;

}  // namespace

OldResults::OldResults(const Versions& versions) : versions_(versions) {
  const ClassUnderTest& subject = versions[Version::Old];
  // A budget of executions promises the same report every time, whatever ran before.
  if (subject.options().executions) return;
  const ClassOptions& options = subject.recipe().options;
  const std::string judgement = concat(installation().version, wire::encode(subject.options().ignore),
                                       static_cast<int>(options.model), options.obstruction_free ? 1 : 0);
  path_ = concat(subject.explorer().program().path, ".results-", hex(stable_hash(judgement), 16));
  const std::optional<std::string> bytes = read_cached(path_);
  std::vector<Entry> entries;
  if (!bytes || !wire::decode(*bytes, entries)) return;
  for (Entry& entry : entries) results_[entry.test] = std::move(entry.behaviours);
}

uint64_t OldResults::key_of(const Scenario& scenario) const {
  const TestRules rules = versions_.rules_of(Version::Old, scenario);
  return stable_hash(wire::encode(rules.scenario) + wire::encode(rules.calls));
}

std::optional<Behaviours> OldResults::find(const Scenario& scenario) const {
  const auto known = results_.empty() ? results_.end() : results_.find(key_of(scenario));
  if (known == results_.end()) return std::nullopt;
  Behaviours behaviours;
  behaviours.finished = behaviours.exhaustive = true;
  for (const Behaviour& behaviour : known->second) behaviours.seen.try_emplace(behaviour);
  return behaviours;
}

void OldResults::add(const Scenario& scenario, const Behaviours& behaviours) {
  // A fault is compared by its execution, which is not kept.
  if (path_.empty() || !behaviours.exhaustive || behaviours.fails_serially || behaviours.has_fault()) return;
  if (results_.size() >= kMostKeptResults || behaviours.seen.size() > kMostKeptBehaviours) return;
  std::vector<Behaviour> kept;
  for (const auto& [behaviour, symptom] : behaviours.seen) kept.push_back(behaviour);
  results_[key_of(scenario)] = std::move(kept);
}

void OldResults::save() const {
  if (path_.empty()) return;
  std::vector<Entry> entries;
  entries.reserve(results_.size());
  for (const auto& [test, behaviours] : results_) entries.push_back({test, behaviours});
  write_cached(path_, wire::encode(entries));
}

}  // namespace heddle
