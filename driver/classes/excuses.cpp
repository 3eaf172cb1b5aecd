#include "classes/excuses.h"

#include <algorithm>
#include <numeric>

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
  if (!subject.recipe().options.guesses_contract || !subject.contract().uses(Rule::Unsynchronised) ||
      symptom.scenario.threads.size() < 2)
    return false;
  Request request = symptom.replay;
  request.plan.trace = true;
  Response traced;
  follow_up(subject.explorer().budget(), Stage::Confirming, [&] { traced = worker.run(request); });
  std::vector<int32_t> calls = concurrent_calls(symptom.scenario);
  if (symptom.race) calls = calls_of_race(traced.races, *symptom.race).value_or(calls);
  const auto synchronises = [&](int32_t call) {
    const Footprint footprint = footprint_of(traced.trace, call);
    return footprint.partial || footprint.synchronisations > 0;
  };
  if (std::ranges::any_of(calls, synchronises)) return false;
  const std::vector<Step> steps = all_calls(subject.model(), symptom.scenario);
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

void learn_sum_of_parts(ClassUnderTest& subject, const Probe& probe) {
  const uint32_t method = probe.call.operation;
  const Operation& operation = subject.model().operations[method];
  if (!subject.recipe().options.is_scanned || !subject.contract().uses(Rule::SumOfParts) ||
      operation.result != ResultKind::Number || !operation.parameters.empty() ||
      subject.contract().of(method).approximate_in_threads || !probe.footprint.reads_parts())
    return;
  subject.contract().make_approximate_in_threads(method);
  subject.contract().note(Rule::SumOfParts, method);
}

}  // namespace heddle
