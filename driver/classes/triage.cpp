#include "classes/triage.h"

#include <algorithm>
#include <utility>

#include "classes/confirm.h"
#include "classes/culprit.h"
#include "classes/excuses.h"
#include "classes/shrink.h"
#include "explore/follow_up.h"
#include "report/causes.h"
#include "report/describe.h"
#include "report/manner.h"
#include "support/text.h"

namespace heddle {
namespace {

// Finer than a signature where one place can stand for several faults.
std::string appearance_of(const Symptom& symptom) {
  std::string text = signature_of(symptom);
  if (symptom.race) return text;
  if (is_hang(symptom.kind)) {
    // Not the innermost site, which for a thread that spins is wherever it was stopped.
    const std::vector<SiteId>& stack = symptom.outcome.stack;
    for (size_t depth = stack.size() > 1 ? 1 : 0; depth < stack.size(); ++depth)
      text += concat(' ', stack[depth]);
  }
  if (symptom.verdict.ruling != Ruling::Throws) return text;
  return concat(text, ' ', thrown_type(symptom.outcome.calls[symptom.verdict.blamed.front()].text));
}

std::string rejection_key(const ClassModel& model, const Symptom& symptom) {
  return concat(appearance_of(symptom), ' ', join(concurrent_methods(model, symptom.scenario), " "));
}

// "a hang of pop", "wrong results of pop, push".
std::string in_plain_words(const ClassModel& model, const Symptom& symptom) {
  const std::vector<Step> calls = all_calls(model, symptom.scenario);
  std::set<std::string> names;
  for (const uint32_t call : symptom.verdict.blamed)
    names.insert(model.operations[calls[call].operation].name);
  if (names.empty()) {
    for (const std::string& method : concurrent_methods(model, symptom.scenario)) names.insert(method);
  }
  const std::string what = is_hang(symptom.kind)                          ? "a hang"
                           : symptom.kind == FindingKind::NonLinearizable ? "wrong results"
                           : symptom.race                                 ? "a race"
                                                                          : "a failure";
  return names.empty() ? what : concat(what, " of ", join({names.begin(), names.end()}, ", "));
}

}  // namespace

bool Triage::take(const Symptom& symptom, const std::string& found_in) {
  if (is_ignored(symptom)) return false;
  if (const std::optional<std::string> id = known_id(symptom)) {
    count_towards(*id, symptom);
    return false;
  }
  // A rejection is expensive, and most of what was rejected will be again.
  Backoff& backoff = rejections_[rejection_key(subject_.model(), symptom)];
  if (!backoff.is_due()) return pass_over(symptom);

  // Most names do not depend on the size of the test, and a fault that is known need not be shrunk.
  if (is_known_fault(symptom, symptom)) return false;
  Worker& worker = subject_.explorer().spare_worker();
  if (symptom.race && excuses_unsynchronised(subject_, worker, symptom)) return false;
  if (!recurs_with_higher_limits(subject_, worker, symptom)) {
    if (symptom.outcome.ending == Ending::Blocked) subject_.raise_limits();
    return reject(symptom);
  }
  // A further race of one cause gets only a line in the report.
  const std::string member =
      symptom.race ? raced_member(sketch_race(*symptom.race, subject_.sites(), {})) : "";
  const bool is_further = !member.empty() && raced_members_.contains(member);
  const Symptom small = is_further ? symptom : shrink(subject_, worker, symptom);
  if (!is_further && is_known_fault(small, symptom)) return false;
  if (!is_further && excuses_unsynchronised(subject_, worker, small)) {
    // The same two sites may also race in calls that do synchronise.
    if (!small.race) remember(small, "");
    return false;
  }
  std::optional<Finding> finding = confirm_symptom(subject_, worker, small);
  if (!finding) finding = confirm_symptom(subject_, worker, symptom);
  if (!finding) return reject(symptom);
  if (finding->in_doubt && rejected_.contains(appearance_of(symptom))) return pass_over(symptom);
  remember(small, finding->id);
  remember(symptom, finding->id);
  if (reporter_.wants_passing()) finding->passing = nearest_passing(subject_.explorer(), *finding);
  finding->found_in = found_in;
  finding->count = std::max<uint64_t>(1, symptom.race ? symptom.race->count : symptom.outcome.count);
  if (excuses_crossed_callbacks(subject_, small)) {
    reporter_.add_other(std::move(*finding), "only with crossed callbacks");
  } else if (excuses_unlocked_setter(subject_, *finding, small)) {
    reporter_.add_other(std::move(*finding), "only beside a setter that takes no lock");
  } else {
    raced_members_.insert(member);
    deliver_ ? deliver_(std::move(*finding)) : static_cast<void>(reporter_.add(std::move(*finding)));
  }
  return true;
}

// `symptom` is `seen`, or what it was shrunk to.
bool Triage::is_known_fault(const Symptom& symptom, const Symptom& seen) {
  std::string id;
  Explorer& explorer = subject_.explorer();
  follow_up(explorer.budget(), Stage::Confirming,
            [&] { id = id_of(blame(subject_, explorer.spare_worker(), symptom)); });
  if (id.empty() || !count_towards(id, seen)) return false;
  remember(symptom, id);
  remember(seen, id);
  return true;
}

bool Triage::is_ignored(const Symptom& symptom) const {
  const bool may_spin = symptom.verdict.ruling == Ruling::Hangs && !reporter_.ignores(FindingKind::Livelock);
  return reporter_.ignores(symptom.kind) && !may_spin;
}

std::optional<std::string> Triage::known_id(const Symptom& symptom) const {
  const auto alike = known_.find(appearance_of(symptom));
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
  known_[appearance_of(symptom)].push_back({concurrent_methods(subject_.model(), symptom.scenario), id});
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
  rejections_[rejection_key(subject_.model(), symptom)].fail();
  rejected_.insert(appearance_of(symptom));
  reporter_.note_rejected(in_plain_words(subject_.model(), symptom));
  return false;
}

bool Triage::pass_over(const Symptom& symptom) {
  reporter_.note_unexamined(in_plain_words(subject_.model(), symptom));
  return false;
}

}  // namespace heddle
