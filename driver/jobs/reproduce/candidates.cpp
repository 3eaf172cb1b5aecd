#include "jobs/reproduce/candidates.h"

#include <algorithm>

#include "classes/fired_rules.h"
#include "classes/test_rounds.h"
#include "classes/triage.h"
#include "jobs/reproduce/likeness.h"
#include "jobs/reproduce/search.h"
#include "support/text.h"

namespace heddle {
namespace {

bool is_of_kind(const Symptom& symptom, const StatedFailure& failure) {
  if (!shows_as(symptom.kind, failure.sign, false)) return false;
  const auto names_type = [&](const std::string& text) { return names_exception(text, failure.exception); };
  return names_type(symptom.outcome.message) ||
         std::ranges::any_of(symptom.outcome.calls, names_type, &CallResult::text);
}

}  // namespace

void search_for_candidates(const StatedFailure& failure, ClassUnderTest& subject, Reporter& reporter,
                           double until) {
  const Budget& budget = subject.explorer().budget();
  Scope& scope = reporter.report().scope;
  Generator generator(subject, Guidance::Guided);
  TestRounds rounds(subject, generator);
  Triage triage(subject, reporter, [&](Finding finding) {
    finding.details["candidate"] = true;
    reporter.add(std::move(finding));
  });
  const auto take = [&](const Scenario& scenario, const Examination&, const std::vector<Symptom>& symptoms) {
    add_to_scope(subject.model(), scenario, scope);
    for (const Symptom& symptom : symptoms) {
      const bool has_enough = !reporter.report().findings.empty() && reporter.should_stop();
      if (!has_enough && is_of_kind(symptom, failure))
        triage.take(symptom, concat("test ", budget.stats().tests));
    }
  };
  while (!rounds.has_no_more_tests() && !reporter.should_stop() && budget.fraction_spent() < until)
    rounds.run(take);
  rounds.add_notes(scope);
  add_fired_rules(subject, "", scope);
}

}  // namespace heddle
