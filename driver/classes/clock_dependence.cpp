#include "classes/clock_dependence.h"

#include <algorithm>
#include <utility>

#include "classes/variation.h"

namespace heddle {
namespace {

Sequence varying_calls(const Variations& found) {
  Sequence calls;
  for (const auto& [call, variation] : found) calls.push_back(call);
  return calls;
}

}  // namespace

Sequence clock_dependent_calls(const EncodedScenario& scenario, Plan plan, const Runner& runner,
                               uint64_t nanoseconds) {
  if (nanoseconds == 0) return {};
  Variations found;
  Experiments(scenario, std::move(plan), runner).vary_clock(nanoseconds, found);
  return varying_calls(found);
}

Sequence address_dependent_calls(const EncodedScenario& scenario, Plan plan, const Runner& runner) {
  Variations found;
  Experiments(scenario, std::move(plan), runner).vary_addresses(0, found);
  return varying_calls(found);
}

uint64_t longest_elapsed(const std::vector<Outcome>& outcomes) {
  return outcomes.empty() ? 0 : std::ranges::max_element(outcomes, {}, &Outcome::elapsed)->elapsed;
}

}  // namespace heddle
