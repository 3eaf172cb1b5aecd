#include "jobs/diff/behaviours.h"

#include <algorithm>
#include <utility>

#include "classes/clock_dependence.h"
#include "classes/explain.h"
#include "report/describe.h"
#include "support/text.h"

namespace heddle {
namespace {

Sort sort_of(const Symptom& symptom) {
  switch (symptom.verdict.ruling) {
    case Ruling::Fails: return Sort::Failure;
    case Ruling::Hangs: return Sort::Hang;
    case Ruling::Throws: return Sort::Exception;
    case Ruling::WrongResults: return Sort::NonLinearizable;
    default: return Sort::Race;
  }
}

bool is_placed(const Symptom& symptom) {
  return symptom.race || (symptom.verdict.ruling == Ruling::Fails && !is_hang(symptom.kind));
}

Behaviour behaviour_of(const Versions& versions, Version version, const Symptom& symptom) {
  if (!is_placed(symptom)) return {sort_of(symptom), ""};
  const auto key = [&](SiteId site) { return versions.matching().key(version, site); };
  if (symptom.race) {
    const auto [low, high] = std::minmax({key(symptom.race->earlier.site), key(symptom.race->later.site)});
    return {Sort::Race, concat(low, ' ', high)};
  }
  return {Sort::Failure, id_of(failure_fault(symptom.outcome, versions[version].sites()))};
}

BuildFault traced_fault(Versions& versions, Version version, const Symptom& symptom) {
  const SiteTable& sites = versions[version].sites();
  if (!symptom.race) return versions.faults().failure(version, symptom.outcome, sites);
  Request request = symptom.replay;
  request.plan.trace = true;
  const std::vector<Race> races = versions[version].explorer().spare_worker().run(request).races;
  const auto traced =
      std::ranges::find_if(races, [&](const Race& race) { return same_sites(race, *symptom.race); });
  return versions.faults().race(version, traced == races.end() ? *symptom.race : *traced, sites);
}

std::string compared_results(const TestRules& rules, const Outcome& outcome) {
  std::string results;
  for (size_t call = 0; call < outcome.calls.size(); ++call) {
    const bool hidden = rules.calls[call].approximate && !rules.calls[call].is_private_state &&
                        has_ended(outcome.calls[call]);
    results += concat(hidden ? "" : result_text(outcome.calls[call]), '\n');
  }
  return results;
}

void keep(Behaviours& behaviours, Behaviour behaviour, Symptom symptom) {
  const auto known = behaviours.seen.find(behaviour);
  if (known != behaviours.seen.end() && count_preemptions(known->second.replay.plan.choices) <=
                                            count_preemptions(symptom.replay.plan.choices)) {
    return;
  }
  behaviours.seen.insert_or_assign(std::move(behaviour), std::move(symptom));
}

void add_search(const Versions& versions, Version version, Worker& worker, const Scenario& scenario,
                const Plan& plan, Behaviours& behaviours) {
  const ClassUnderTest& subject = versions[version];
  Examination examination = examine(subject, worker, scenario, plan);
  for (Symptom& symptom : examination.symptoms) {
    const Behaviour behaviour = behaviour_of(versions, version, symptom);
    if (!subject.options().ignores(symptom.kind)) keep(behaviours, behaviour, std::move(symptom));
  }
  const TestRules rules = versions.rules_of(version, scenario);
  // Of results that change with the clock, no search has seen them all.
  bool complete = !subject.contract().uses(Rule::Clock) ||
                  clock_dependent_calls(rules.scenario, examination.plan, runner_on(worker),
                                        longest_elapsed(examination.response.outcomes))
                      .empty();
  for (Outcome& outcome : examination.response.outcomes) {
    complete &= outcome.ending != Ending::LimitReached && outcome.ending != Ending::Uncontrolled &&
                !outcome.out_of_memory;
    if ((outcome.ending != Ending::Completed && outcome.ending != Ending::Blocked) || outcome.out_of_memory)
      continue;
    // A result that only lags behind is no difference, and the judge has seen to the wrong ones.
    if (outcome.weakness != Weakness::None) continue;
    const Behaviour behaviour = {Sort::Results, compared_results(rules, outcome)};
    Request replay = replay_of({examination.plan, rules.scenario, {}}, outcome.choices);
    keep(behaviours, behaviour,
         {FindingKind::Difference, scenario, std::move(replay), std::move(outcome), {}, {}});
  }
  behaviours.finished = complete && plan.strategy == StrategyKind::Dpor && examination.response.finished;
  behaviours.exhaustive = behaviours.finished && examination.response.exhaustive;
  behaviours.fails_serially |= examination.fails_serially;
  behaviours.executions += examination.response.executions;
  behaviours.events += examination.response.events;
  behaviours.work += examination.work;
  behaviours.points = std::move(examination.points);
  std::ranges::copy(examination.response.site_threads, std::back_inserter(behaviours.site_threads));
  std::ranges::copy(examination.response.covered, std::back_inserter(behaviours.covered));
}

}  // namespace

std::vector<Behaviour> only_in(Versions& versions, Version side, const Behaviours& ours,
                               const Behaviours& theirs) {
  if (ours.fails_serially || theirs.fails_serially) return {};
  std::optional<std::vector<BuildFault>> their_faults;
  // An edit can give one fault other instructions.
  const auto is_theirs_too = [&](const Symptom& symptom) {
    if (!their_faults) {
      their_faults.emplace();
      for (const auto& [behaviour, other] : theirs.seen) {
        if (behaviour.sort != Sort::Results && is_placed(other))
          their_faults->push_back(traced_fault(versions, other_than(side), other));
      }
    }
    if (their_faults->empty()) return false;
    const BuildFault fault = traced_fault(versions, side, symptom);
    return std::ranges::any_of(*their_faults,
                               [&](const BuildFault& known) { return accounts_for(known, fault); });
  };
  std::vector<Behaviour> found;
  for (const auto& [behaviour, symptom] : ours.seen) {
    if (theirs.seen.contains(behaviour)) continue;
    if (behaviour.sort != Sort::Results) {
      if (!is_placed(symptom) || !is_theirs_too(symptom)) found.push_back(behaviour);
    } else if (theirs.finished && !symptom.outcome.results_unreliable) {
      found.push_back(behaviour);
      break;
    }
  }
  return found;
}

Behaviours explore_behaviours(const Versions& versions, Version version, Worker& worker,
                              const Scenario& scenario, Plan plan) {
  Behaviours behaviours;
  if (plan.strategy == StrategyKind::Auto) {
    Plan systematic = plan;
    systematic.strategy = StrategyKind::Dpor;
    add_search(versions, version, worker, scenario, systematic, behaviours);
    if (behaviours.finished || behaviours.fails_serially) return behaviours;
    plan.points = behaviours.points;
  }
  add_search(versions, version, worker, scenario, plan, behaviours);
  return behaviours;
}

}  // namespace heddle
