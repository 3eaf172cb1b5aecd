#include "classes/excuses.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "explore/follow_up.h"
#include "report/describe.h"
#include "support/words.h"

namespace heddle {
namespace {

std::vector<int32_t> concurrent_calls(const Scenario& scenario) {
  std::vector<int32_t> calls(scenario.concurrent_calls());
  std::iota(calls.begin(), calls.end(), static_cast<int32_t>(scenario.prefix.size()));
  return calls;
}

// Only a traced execution knows both.
std::optional<std::vector<int32_t>> calls_of_race(const std::vector<Race>& traced, const Race& race) {
  const auto same = std::ranges::find_if(traced, [&](const Race& other) { return same_sites(other, race); });
  if (same == traced.end()) return std::nullopt;
  return std::vector{same->earlier.call, same->later.call};
}

bool synchronises(const Trace& trace, int32_t call) {
  const Footprint footprint = footprint_of(trace, call);
  return footprint.partial || footprint.synchronisations > footprint.system_calls;
}

// Locks that it takes in turn, or atomics that it loads.
bool has_several_parts(const Footprint& footprint) {
  std::set<uint64_t> parts;
  for (const Footprint::Access& access : footprint.accesses) {
    if (access.guard != 0 || (access.is_atomic && !access.writes))
      parts.insert(access.guard != 0 ? access.guard : 8 * access.word);
  }
  return parts.size() > 1;
}

bool is_method_of_handle(const Operation& operation) {
  return operation.kind == OperationKind::Method && operation.receiver != kObject &&
         operation.receiver != kNoResource;
}

bool is_pointer_or_callback(const Parameter& parameter) {
  const Type& type = parameter.type;
  return type.kind == TypeKind::Resource || type.has_form(Form::Role::StandIn) ||
         std::ranges::any_of(type.forms, &Form::is_null);
}

bool is_named_as_setter(const Operation& operation) {
  const std::vector<std::string> words = words_of(operation.name);
  // A function of C starts with its library's name.
  const auto verb =
      std::ranges::find_if(words, [](const std::string& word) { return fits(Rule::UnlockedSetter, word); });
  return words.end() - verb > 1 && verb - words.begin() <= 1;
}

}  // namespace

bool excuses_crossed_callbacks(const ClassUnderTest& subject, const Symptom& symptom) {
  const ClassModel& model = subject.model();
  if (!is_hang(symptom.kind) || !subject.contract().uses(Rule::CrossedCallbacks) ||
      !subject.recipe().options.scenarios.empty() || symptom.scenario.threads.empty())
    return false;
  bool is_crossed = false;
  for_each_step(symptom.scenario, [&](const Step& step) {
    for_each_value(model, step, [&](const Type&, const Value& value) {
      for (const Step& nested : value.steps) is_crossed |= nested.receiver != step.receiver;
    });
  });
  const uint32_t trigger = symptom.scenario.threads.front().front().operation;
  if (!is_crossed || model.operations[trigger].name == "operator()") return false;
  subject.contract().note(Rule::CrossedCallbacks, trigger);
  return true;
}

bool excuses_unsynchronised(ClassUnderTest& subject, Worker& worker, const Symptom& symptom) {
  if (!subject.recipe().options.guesses_contract || !subject.contract().uses(Rule::Unsynchronised))
    return false;
  Request request = symptom.replay;
  request.plan.trace = true;
  Response traced;
  if (!follow_up(subject.explorer().budget(), Stage::Confirming, [&] { traced = worker.run(request); }))
    return false;
  const std::vector<Step> steps = all_calls(subject.model(), symptom.scenario);
  const auto race = symptom.race ? calls_of_race(traced.races, *symptom.race) : std::nullopt;
  const auto is_plain = [&](int32_t call) { return !synchronises(traced.trace, call); };

  // Such as the value of a future, which is for after the wait.
  if (shows_own_threads(symptom.scenario, traced.outcomes.front())) {
    std::vector<int32_t> calls(steps.size());
    std::iota(calls.begin(), calls.end(), 0);
    for (const int32_t call : race.value_or(calls)) {
      if (call < 0 || !is_method_of_handle(subject.model().operations[steps[call].operation]) ||
          !is_plain(call))
        continue;
      subject.contract().note(Rule::UnsynchronisedHandle, steps[call].operation);
      return true;
    }
  }
  const std::vector<int32_t> calls = race.value_or(concurrent_calls(symptom.scenario));
  if (symptom.scenario.threads.size() < 2 || !std::ranges::all_of(calls, is_plain)) return false;
  for (const int32_t call : calls) subject.contract().note(Rule::Unsynchronised, steps[call].operation);
  return true;
}

bool excuses_unlocked_setter(const ClassUnderTest& subject, const Finding& finding, const Symptom& symptom) {
  if (!subject.recipe().options.guesses_contract || !subject.contract().uses(Rule::UnlockedSetter) ||
      !finding.execution)
    return false;
  const std::vector<Step> steps = all_calls(subject.model(), symptom.scenario);
  std::vector<int32_t> calls = concurrent_calls(symptom.scenario);
  if (symptom.race) calls = calls_of_race(finding.execution->races, *symptom.race).value_or(calls);
  const auto setter = std::ranges::find_if(calls, [&](int32_t call) {
    if (call < 0) return false;
    const Operation& operation = subject.model().operations[steps[call].operation];
    if (!is_named_as_setter(operation) || operation.parameters.size() != 1 ||
        !is_pointer_or_callback(operation.parameters.front()))
      return false;
    return footprint_of(finding.execution->trace, call).writes_unguarded;
  });
  if (setter != calls.end()) subject.contract().note(Rule::UnlockedSetter, steps[*setter].operation);
  return setter != calls.end();
}

void learn_inexact_methods(ClassUnderTest& subject, const std::vector<Probe>& probes) {
  Contract& contract = subject.contract();
  std::vector<Footprint::Access> of_waiters;
  for (const Probe& probe : probes) {
    if (!probe.footprint.waits || probe.threads > 0) continue;
    std::ranges::copy_if(probe.footprint.accesses, std::back_inserter(of_waiters), [](const auto& access) {
      return access.writes && access.is_before_wait && !access.is_atomic;
    });
  }
  const auto sees_waiter = [&](const Footprint::Access& read) {
    return std::ranges::any_of(of_waiters,
                               [&](const Footprint::Access& write) { return write.overlaps(read); });
  };
  for (const Probe& probe : probes) {
    const uint32_t method = probe.call.operation;
    const Operation& operation = subject.model().operations[method];
    const Footprint& footprint = probe.footprint;
    if ((operation.result != ResultKind::Number && operation.result != ResultKind::Bool) ||
        !operation.parameters.empty() || footprint.changes || footprint.waits ||
        contract.of(method).approximate_in_threads)
      continue;
    const auto fire = [&](Rule rule) {
      if (!contract.uses(rule)) return;
      contract.make_approximate_in_threads(method);
      contract.note(rule, method);
    };
    if (subject.recipe().options.is_scanned && has_several_parts(footprint)) fire(Rule::SumOfParts);
    if (std::ranges::any_of(footprint.accesses, sees_waiter)) fire(Rule::SeesWaiters);
  }
}

}  // namespace heddle
