#include "jobs/diff/behaviours.h"

#include <algorithm>
#include <utility>

#include "jobs/common/clock_dependence.h"
#include "jobs/common/explain.h"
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

std::string compared_results(const TestRules& rules, const Outcome& outcome) {
  std::string results;
  for (size_t call = 0; call < outcome.calls.size(); ++call) {
    const bool hidden = rules.calls[call].approximate && has_ended(outcome.calls[call]);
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

void add_search(const ClassUnderTest& subject, Worker& worker, const Scenario& scenario, Plan plan,
                Behaviours& behaviours) {
  Examination examination = examine(subject, worker, scenario, plan);
  for (Symptom& symptom : examination.symptoms) {
    const Sort sort = sort_of(symptom);
    if (!subject.options().ignores(symptom.kind)) keep(behaviours, {sort, ""}, std::move(symptom));
  }
  const TestRules rules = rules_of(subject, scenario);
  // Of results that change with the clock, no search has seen them all.
  bool complete = clock_dependent_calls(rules.scenario, examination.plan, runner_on(worker),
                                        longest_elapsed(examination.response.outcomes))
                      .empty();
  for (Outcome& outcome : examination.response.outcomes) {
    complete &= outcome.ending != Ending::LimitReached && outcome.ending != Ending::Uncontrolled &&
                !outcome.out_of_memory;
    if ((outcome.ending != Ending::Completed && outcome.ending != Ending::Blocked) || outcome.out_of_memory)
      continue;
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
  behaviours.covered = std::move(examination.response.covered);
}

}  // namespace

const std::pair<const Behaviour, Symptom>* Behaviours::beyond(const Behaviours& other,
                                                              std::optional<Sort> sort) const {
  if (fails_serially || other.fails_serially) return nullptr;
  for (const auto& entry : seen) {
    const auto& [behaviour, symptom] = entry;
    if (other.seen.contains(behaviour) || behaviour.sort != sort.value_or(behaviour.sort)) continue;
    if (behaviour.sort == Sort::Results && (!other.finished || symptom.outcome.results_unreliable)) continue;
    return &entry;
  }
  return nullptr;
}

Behaviours explore_behaviours(const ClassUnderTest& subject, Worker& worker, const Scenario& scenario,
                              Plan plan) {
  Behaviours behaviours;
  if (plan.strategy == StrategyKind::Auto) {
    Plan systematic = plan;
    systematic.strategy = StrategyKind::Dpor;
    add_search(subject, worker, scenario, std::move(systematic), behaviours);
    if (behaviours.finished || behaviours.fails_serially) return behaviours;
    plan.points = behaviours.points;
  }
  add_search(subject, worker, scenario, std::move(plan), behaviours);
  return behaviours;
}

}  // namespace heddle
