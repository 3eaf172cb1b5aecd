#include "jobs/minimize/draft.h"

#include <algorithm>
#include <utility>

namespace heddle {

std::vector<Footstep> footsteps_by_call(const Draft& draft) {
  constexpr uint32_t kGone = UINT32_MAX;
  std::vector<uint32_t> indices(draft.scenario.next_id(), kGone);
  auto index = static_cast<uint32_t>(draft.scenario.prefix.size());
  for (const std::vector<Step>& thread : draft.scenario.threads) {
    for (const Step& step : thread) indices[step.id] = index++;
  }
  std::vector<Footstep> footsteps;
  for (const Footstep& step : draft.footsteps) {
    if (step.track < indices.size() && indices[step.track] != kGone)
      footsteps.push_back({step.place, indices[step.track], step.disturbances});
  }
  return footsteps;
}

std::vector<StepId> in_order_of_ending(const Draft& draft) {
  // A call that was never reached comes last.
  std::vector<size_t> ends(draft.scenario.next_id(), draft.footsteps.size());
  for (size_t index = 0; index < draft.footsteps.size(); ++index) {
    if (draft.footsteps[index].track < ends.size()) ends[draft.footsteps[index].track] = index;
  }
  std::vector<StepId> order;
  for (const std::vector<Step>& thread : draft.scenario.threads)
    std::ranges::transform(thread, std::back_inserter(order), &Step::id);
  std::ranges::sort(order, {}, [&](StepId id) { return std::pair(ends[id], id); });
  return order;
}

}  // namespace heddle
