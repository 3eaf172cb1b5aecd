#include "jobs/minimize/original.h"

#include <algorithm>

#include "classes/culprit.h"

namespace heddle {

const Race* race_of(const Finding& finding) {
  if (finding.kind != FindingKind::DataRace) return nullptr;
  const Race* found = nullptr;
  for (const Race& race : finding.execution->races) {
    if (found == nullptr || finding.execution->sites->frames(access_stack(race.later)) == finding.stack)
      found = &race;
    if (finding.key_events == std::vector{race.earlier.event, race.later.event}) return &race;
  }
  return found;
}

OriginalFailure::OriginalFailure(ClassUnderTest& subject, const Finding& original)
    : subject_(subject), code_(subject.model()) {
  const Execution& execution = *original.execution;
  if (const Race* race = race_of(original)) {
    fault_ = race_fault(*race, *execution.sites, own_code());
  } else if (is_hang(original.kind)) {
    fault_ = hang_fault(original.kind, execution.trace, *execution.sites, own_code());
  } else {
    fault_ = failure_fault(execution.outcome, *execution.sites, own_code());
  }
}

OwnCode OriginalFailure::own_code() const {
  return [this](const Frame& frame) { return code_.contains(frame.function); };
}

bool OriginalFailure::is_shown_by(const Symptom& symptom) const {
  if (!lies_in_class()) return symptom.kind == FindingKind::NonLinearizable;
  if (symptom.kind != fault_.kind && !(is_hang(symptom.kind) && is_hang(fault_.kind))) return false;
  // A large test has many races, and most can be told apart without a trace.
  if (symptom.race &&
      !std::ranges::includes(fault_.places, race_fault(*symptom.race, subject_.sites(), own_code()).places))
    return false;
  return fault_.includes(fault_of(subject_, subject_.explorer().spare_worker(), symptom, own_code()));
}

bool OriginalFailure::may_follow_from(const Symptom& symptom) const {
  return lies_in_class() ? symptom.kind == FindingKind::NonLinearizable : !symptom.race;
}

}  // namespace heddle
