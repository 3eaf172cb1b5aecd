#include "jobs/common/clock_dependence.h"

#include <algorithm>
#include <set>
#include <utility>

#include "explore/explorer.h"

namespace heddle {

Sequence clock_dependent_calls(const EncodedScenario& scenario, Plan plan, const Runner& runner,
                               uint64_t nanoseconds) {
  constexpr size_t kOrdersTried = 24;
  if (nanoseconds == 0) return {};
  plan = replay_of({std::move(plan), {}, {}}, {}).plan;
  plan.disturb = plan.obstruction_free = false;
  SerialOrders prompt(scenario, layout_of(scenario), plan, runner);
  plan.pause = nanoseconds;
  SerialOrders slow(scenario, layout_of(scenario), plan, runner);
  const std::vector<Sequence> orders = prompt.all(kOrdersTried);
  prompt.run(orders);
  slow.run(orders);

  std::set<uint32_t> calls;
  for (const auto& [order, outcomes] : prompt.runs()) {
    const std::vector<Outcome>& later = slow.outcomes_of(order);
    if (outcomes.empty() || later.empty()) continue;
    for (uint32_t call = 0; call < outcomes.front().calls.size(); ++call) {
      if (!same_result(outcomes.front().calls[call], later.front().calls[call])) calls.insert(call);
    }
  }
  return {calls.begin(), calls.end()};
}

uint64_t longest_elapsed(const std::vector<Outcome>& outcomes) {
  return outcomes.empty() ? 0 : std::ranges::max_element(outcomes, {}, &Outcome::elapsed)->elapsed;
}

}  // namespace heddle
