#include "classes/effect.h"

#include <algorithm>

namespace heddle {

Effect effect_of(uint32_t call, const CallResult& result, const SerialOrders& with, SerialOrders& without) {
  constexpr size_t kMostOrdersCompared = 24;
  std::vector<const Outcome*> givers;
  std::vector<Sequence> shorter;
  for (const auto& [order, outcomes] : with.runs()) {
    if (outcomes.empty() || waited(outcomes.front().calls[call]) ||
        !same_result(outcomes.front().calls[call], result))
      continue;
    givers.push_back(&outcomes.front());
    std::erase(shorter.emplace_back(order), call);
    if (givers.size() == kMostOrdersCompared) break;
  }
  without.run(shorter);
  for (size_t index = 0; index < givers.size(); ++index) {
    for (Outcome other : without.outcomes_of(shorter[index])) {
      other.calls[call] = result;
      if (!std::ranges::equal(givers[index]->calls, other.calls, same_result)) return Effect::Seen;
    }
  }
  return givers.empty() ? Effect::NeverGiven : Effect::None;
}

Layout without_call(Layout layout, uint32_t call) {
  for (Sequence& thread : layout) std::erase(thread, call);
  return layout;
}

}  // namespace heddle
