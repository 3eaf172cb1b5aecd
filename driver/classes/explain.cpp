#include "classes/explain.h"

#include <algorithm>
#include <optional>
#include <set>

#include "config/rules.h"
#include "config/toml_file.h"
#include "scenario/text.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr size_t kSerialResultsShown = 4;

// The calls whose results a reader needs: those of the threads, and the observations that are left.
Sequence calls_to_show(const ClassModel& model, const Symptom& symptom) {
  if (symptom.verdict.ruling != Ruling::WrongResults) return symptom.verdict.blamed;
  const std::vector<Step> calls = all_calls(model, symptom.scenario);
  Sequence shown;
  for (uint32_t index = 0; index < calls.size(); ++index) {
    const CallResult& result = symptom.outcome.calls[index];
    const bool blamed = std::ranges::find(symptom.verdict.blamed, index) != symptom.verdict.blamed.end();
    const bool shows = !result.text.empty() || result.status == CallStatus::Unfinished;

    if (blamed || (shows && index >= symptom.scenario.first_call_of(0))) shown.push_back(index);
  }
  return shown;
}

std::string tuple_of(const std::vector<std::string>& parts) {
  return parts.size() == 1 ? parts.front() : concat('(', join(parts, ", "), ')');
}

// `callbacks` is the call that observes the stand-ins, if there is one.
std::string results_of(const Sequence& calls, const Outcome& outcome, std::optional<uint32_t> callbacks) {
  std::vector<std::string> parts;
  for (const uint32_t call : calls) {
    const bool has_no_calls =
        call == callbacks && has_ended(outcome.calls[call]) && outcome.calls[call].text.empty();
    const std::string text = has_no_calls ? "not called" : result_text(outcome.calls[call]);
    parts.push_back(calls.size() > 1 && glob_matches("*, * = *", text) ? concat('[', text, ']') : text);
  }
  return tuple_of(parts);
}

std::optional<uint32_t> observer_of_callbacks(const ClassModel& model, const Scenario& scenario) {
  const std::vector<Step> calls = all_calls(model, scenario);
  if (calls.empty() || model.operations[calls.back().operation].kind != OperationKind::Callbacks)
    return std::nullopt;
  return calls.size() - 1;
}

std::vector<std::string> texts_of(const ClassModel& model, const Scenario& scenario, const Sequence& calls) {
  const std::vector<std::string> all = describe_calls(model, scenario);
  std::vector<std::string> texts;
  for (const uint32_t call : calls) texts.push_back(all[call]);
  return texts;
}

struct ContractHint {
  std::string line;  // Of heddle.toml.
  std::string cost;  // What would no longer be found.
};

std::string toml_line(const std::string& key, const std::string& method) {
  return concat(key, " = [", toml_string(method), "]");
}

ContractHint weaker_promise(bool approximate, const std::string& method) {
  if (approximate)
    return {toml_line("approximate", method),
            concat("any wrong result of ", method, ", even with no other call running")};
  return {toml_line("may-fail", method),
          concat("any call of ", method, " that fails for no reason beside another call")};
}

// Tries the contracts that only change the judgement, the narrowest first.
std::optional<ContractHint> weaker_judgement(const ClassModel& model, const Symptom& symptom,
                                             const TestRules& rules, const Runner& runner) {
  const std::vector<Step> calls = all_calls(model, symptom.scenario);
  const auto name_at = [&](size_t index) { return model.operations[calls[index].operation].name; };
  const auto is_fine = [&](const TestRules& weaker) {
    return Judge(weaker, symptom.replay.plan, runner).judge(symptom.outcome).ruling == Ruling::Fine;
  };
  for (const auto rule : {&CallRule::may_fail, &CallRule::approximate}) {
    // A wrong result after the threads have ended is damage, and no approximation.
    for (size_t index = symptom.scenario.first_call_of(0);
         index < symptom.scenario.first_call_of(symptom.scenario.threads.size()); ++index) {
      const Operation& operation = model.operations[calls[index].operation];
      const CallResult& result = symptom.outcome.calls[index];
      if (result.status != CallStatus::Returned || !operation.observes()) continue;
      if (operation.is_const != (rule == &CallRule::approximate)) continue;
      TestRules weaker = rules;
      for (size_t other = 0; other < calls.size(); ++other)
        weaker.calls[other].*rule |= name_at(other) == name_at(index);
      if (is_fine(weaker)) return weaker_promise(rule == &CallRule::approximate, name_at(index));
    }
  }
  TestRules quiescent = rules;
  quiescent.quiescent = true;
  if (!is_fine(quiescent)) return std::nullopt;
  return ContractHint{"model = \"quiescent\"",
                      "a call of any method that takes effect out of order while other calls run"};
}

// The contracts that would rule the test out: a method that overlaps itself, or one that only configures.
std::optional<ContractHint> narrower_use(const ClassModel& model, const Scenario& scenario) {
  std::set<std::string> on_earlier_threads;
  std::string setter;
  for (const std::vector<Step>& thread : scenario.threads) {
    std::set<std::string> here;
    for (const Step& call : thread) {
      if (model.operations[call.operation].kind == OperationKind::Method)
        here.insert(model.operations[call.operation].name);
    }
    for (const std::string& name : here) {
      if (fits(Rule::HintSetup, name)) {
        setter = name;
      } else if (!on_earlier_threads.insert(name).second) {
        return ContractHint{toml_line("one-thread", name), concat("any fault between two calls of ", name)};
      }
    }
  }
  if (setter.empty() || scenario.threads.size() < 2) return std::nullopt;
  return ContractHint{toml_line("setup-only", setter),
                      concat("any fault between ", setter, " and another call")};
}

}  // namespace

std::string result_text(const CallResult& call) {
  switch (call.status) {
    case CallStatus::Returned: return call.text.empty() ? "returns" : call.text;
    case CallStatus::Threw: return call.text.starts_with("throw") ? call.text : concat("throws ", call.text);
    case CallStatus::Unfinished: return "blocks";
    default: return "not made";
  }
}

std::string headline_of(const ClassModel& model, const Symptom& symptom) {
  const std::vector<Step> calls = all_calls(model, symptom.scenario);
  const Sequence shown = calls_to_show(model, symptom);
  const std::vector<std::string> texts = texts_of(model, symptom.scenario, shown);
  if (symptom.verdict.ruling == Ruling::Hangs) {
    return concat(join(texts, " and "), texts.size() == 1 ? " never returns" : " never return");
  }
  const bool breaks_invariant = std::ranges::any_of(symptom.verdict.blamed, [&](uint32_t call) {
    return model.operations[calls[call].operation].kind == OperationKind::Invariant;
  });
  return concat(breaks_invariant ? "the invariant is broken: " : "", tuple_of(texts), " → ",
                results_of(shown, symptom.outcome, observer_of_callbacks(model, symptom.scenario)));
}

std::vector<std::string> explain_verdict(const ClassModel& model, const Symptom& symptom, Judge& judge) {
  const std::string start = headline_of(model, symptom) + ". ";
  if (symptom.verdict.ruling == Ruling::Hangs) {
    const bool alone = symptom.scenario.threads.size() < 2;
    return {start + (alone ? "Under other schedules of the class's own threads it does."
                           : "No serial order of the same calls ends so.")};
  }
  const Sequence calls = calls_to_show(model, symptom);
  const std::optional<uint32_t> callbacks = observer_of_callbacks(model, symptom.scenario);
  const std::string seen = results_of(calls, symptom.outcome, callbacks);
  std::set<std::string> serial;
  for (const auto& [order, outcomes] : judge.every_order().runs()) {
    for (const Outcome& outcome : outcomes) {
      if (std::ranges::none_of(outcome.calls, &CallResult::was_stuck))
        serial.insert(results_of(calls, outcome, callbacks));
    }
  }
  const std::string who = model.has_reference ? "The reference class" : "One call after the other";
  if (serial.contains(seen)) {
    return {
        concat(start, who, " gives that only if a call takes effect before one that had already returned.")};
  }
  if (serial.empty()) return {concat(start, who, " always leaves a call waiting.")};
  std::vector<std::string> shown(serial.begin(), serial.end());
  if (shown.size() > kSerialResultsShown) {
    shown.resize(kSerialResultsShown);
    shown.back() = concat(serial.size() - kSerialResultsShown + 1, " more");
  }
  return {concat(start, who, " can only give ", join(shown, " or "), ".")};
}

std::vector<std::string> contract_hints(const ClassUnderTest& subject, const Symptom& symptom,
                                        const TestRules& rules, const Runner& runner) {
  const ClassModel& model = subject.model();
  std::optional<ContractHint> hint;
  if (symptom.verdict.ruling == Ruling::WrongResults) hint = weaker_judgement(model, symptom, rules, runner);
  if (!hint) hint = narrower_use(model, symptom.scenario);
  if (!hint) return {};
  return {"Only if the class documents this, say so in heddle.toml:",
          concat("  [class.", toml_string(model.name), "]"), concat("  ", hint->line),
          concat("That fixes nothing, and gives up finding ", hint->cost, ".")};
}

}  // namespace heddle
