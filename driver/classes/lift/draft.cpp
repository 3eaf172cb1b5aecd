#include "classes/lift/draft.h"

#include <algorithm>
#include <utility>

namespace heddle {

std::vector<PastStep> past_steps_by_call(const Draft& draft) {
  constexpr uint32_t kGone = UINT32_MAX;
  std::vector<uint32_t> indices(draft.scenario.next_id(), kGone);
  auto index = static_cast<uint32_t>(draft.scenario.prefix.size());
  for (const std::vector<Step>& thread : draft.scenario.threads) {
    for (const Step& step : thread) indices[step.id] = index++;
  }
  std::vector<PastStep> past_steps;
  for (const PastStep& step : draft.past_steps) {
    if (step.track < indices.size() && indices[step.track] != kGone)
      past_steps.push_back({step.place, indices[step.track], step.disturbances});
  }
  return past_steps;
}

std::vector<StepId> in_order_of_ending(const Draft& draft) {
  // A call that was never reached comes last.
  std::vector<size_t> ends(draft.scenario.next_id(), draft.past_steps.size());
  for (size_t index = 0; index < draft.past_steps.size(); ++index) {
    if (draft.past_steps[index].track < ends.size()) ends[draft.past_steps[index].track] = index;
  }
  std::vector<StepId> order;
  for (const std::vector<Step>& thread : draft.scenario.threads)
    std::ranges::transform(thread, std::back_inserter(order), &Step::id);
  std::ranges::sort(order, {}, [&](StepId id) { return std::pair(ends[id], id); });
  return order;
}

}  // namespace heddle
