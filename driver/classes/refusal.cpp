#include "classes/refusal.h"

#include <algorithm>
#include <utility>

#include "classes/effect.h"
#include "explore/explorer.h"

namespace heddle {
namespace {

constexpr size_t kOrdersForEffect = 24;

enum class Says : uint8_t { Success, Failure, Either };

Says reading_of(ResultKind kind, const std::string& text) {
  // The returned value comes first, before any out-parameters.
  const std::string value = text.substr(0, text.find(", "));
  const auto fails_if = [](bool failed) { return failed ? Says::Failure : Says::Success; };
  switch (kind) {
    case ResultKind::Bool: return fails_if(value == "false");
    case ResultKind::Optional: return fails_if(value == "null" || value == "nullopt");
    case ResultKind::Number: return value == "0" || value.starts_with('-') ? Says::Either : Says::Success;
    case ResultKind::Enumerator: return fits(Rule::SuccessName, value) ? Says::Success : Says::Either;
    case ResultKind::Value: return fails_if(value == "\"\"" || value == "{}" || value == "{false");
    default:
      return fails_if(value.empty() || value.ends_with(" = false"));  // It returns nothing that is shown.
  }
}

Effect effect_in(const EncodedScenario& scenario, uint32_t call, const CallResult& result, const Plan& plan,
                 const Runner& runner) {
  SerialOrders with(scenario, layout_of(scenario), plan, runner);
  SerialOrders without(scenario, without_call(with.layout(), call), plan, runner);
  with.run(with.all(kOrdersForEffect));
  return effect_of(call, result, with, without);
}

// It may be both an item and the word for "empty", which a new object shows.
bool is_answer_of_new_object(const TestRules& rules, uint32_t call, const CallResult& result,
                             const Plan& plan, const Runner& runner) {
  EncodedScenario fresh = rules.scenario;
  fresh.prefix.resize(rules.objects);
  fresh.threads = {{calls_of(rules.scenario)[call]}};
  fresh.threads[0][0].after.clear();
  return effect_in(fresh, rules.objects, result, plan, runner) == Effect::None;
}

}  // namespace

bool is_refusal(const TestRules& rules, uint32_t call, const std::string& returned, Plan plan,
                const Runner& runner, Unclear unclear) {
  const Says says = reading_of(rules.calls[call].result, returned);
  if (says != Says::Either) return says == Says::Failure;
  plan = replay_of({std::move(plan), {}, {}}, {}).plan;
  plan.disturb = false;
  const CallResult result = {.status = CallStatus::Returned, .text = returned};
  return (unclear == Unclear::Refusal &&
          effect_in(rules.scenario, call, result, plan, runner) != Effect::Seen) ||
         is_answer_of_new_object(rules, call, result, plan, runner);
}

}  // namespace heddle
