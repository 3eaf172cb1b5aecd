#include "jobs/common/triage.h"

#include <algorithm>
#include <utility>

#include "jobs/common/confirm.h"
#include "jobs/common/culprit.h"
#include "jobs/common/shrink.h"
#include "report/describe.h"
#include "support/text.h"

namespace heddle {
namespace {

// A rejection is dear, and what was rejected this often will be again.
constexpr int kMostRejections = 3;

std::string rejection_key(const ClassModel& model, const Symptom& symptom) {
  return concat(signature_of(symptom), ' ', join(concurrent_methods(model, symptom.scenario), " "));
}

}  // namespace

bool Triage::take(const Symptom& symptom, const std::string& found_in) {
  if (is_ignored(symptom)) return false;
  if (const std::optional<std::string> id = known_id(symptom)) {
    count_towards(*id, symptom);
    return false;
  }
  if (rejections_[rejection_key(subject_.model(), symptom)] >= kMostRejections) return false;

  Worker& worker = subject_.explorer().spare_worker();
  // Most names do not depend on the size of the test, and a fault that is known need not be shrunk.
  if (const std::string id = identify(subject_, worker, symptom); count_towards(id, symptom)) {
    remember(symptom, id);
    return false;
  }
  if (!withstands_patience(subject_, worker, symptom)) {
    if (symptom.outcome.ending == Ending::Blocked) subject_.raise_limits();
    return reject(symptom);
  }
  const Symptom small = shrink(subject_, worker, symptom);
  if (const std::string id = identify(subject_, worker, small); count_towards(id, symptom)) {
    remember(small, id);
    remember(symptom, id);
    return false;
  }
  std::optional<Finding> finding = confirm_symptom(subject_, worker, small);
  if (!finding) finding = confirm_symptom(subject_, worker, symptom);
  if (!finding) return reject(symptom);
  remember(small, finding->id);
  remember(symptom, finding->id);
  if (reporter_.wants_passing()) finding->passing = nearest_passing(subject_.explorer(), *finding);
  finding->found_in = found_in;
  finding->count = std::max<uint64_t>(1, symptom.race ? symptom.race->count : symptom.outcome.count);
  reporter_.add(std::move(*finding));
  return true;
}

bool Triage::is_ignored(const Symptom& symptom) const {
  const bool may_spin = symptom.verdict.ruling == Ruling::Hangs && !reporter_.ignores(FindingKind::Livelock);
  return reporter_.ignores(symptom.kind) && !may_spin;
}

std::optional<std::string> Triage::known_id(const Symptom& symptom) const {
  const auto alike = known_.find(signature_of(symptom));
  if (alike == known_.end()) return std::nullopt;
  const std::vector<std::string> methods = concurrent_methods(subject_.model(), symptom.scenario);
  for (const Known& known : alike->second) {
    if (symptom.race || std::ranges::includes(methods, known.methods)) return known.id;
  }
  return std::nullopt;
}

void Triage::remember(const Symptom& symptom, const std::string& id) {
  if (known_id(symptom)) return;
  if (symptom.race) subject_.add_reported_race(signature_of(symptom));
  known_[signature_of(symptom)].push_back({concurrent_methods(subject_.model(), symptom.scenario), id});
}

// False if the Reporter has no such cluster yet.
bool Triage::count_towards(const std::string& id, const Symptom& symptom) {
  Finding sketch;
  sketch.kind = symptom.kind;
  sketch.id = id;
  sketch.count = symptom.race ? symptom.race->count : symptom.outcome.count;
  return !reporter_.is_new(sketch);
}

bool Triage::reject(const Symptom& symptom) {
  ++rejections_[rejection_key(subject_.model(), symptom)];
  ++unconfirmed_;
  return false;
}

}  // namespace heddle
