#include "classes/serial_witness.h"

#include <algorithm>
#include <numeric>

namespace heddle {
namespace {

bool keeps_real_time(const Sequence& order, const Outcome& outcome) {
  uint32_t latest_begin = 0;
  return std::ranges::all_of(order, [&](uint32_t call) {
    latest_begin = std::max(latest_begin, outcome.calls[call].begin);
    return outcome.calls[call].end > latest_begin;
  });
}

}  // namespace

SerialWitnesses::SerialWitnesses(const std::vector<Outcome>& outcomes) {
  for (const Outcome& outcome : outcomes) {
    if (!outcome.is_serial) continue;
    Sequence order(outcome.calls.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](uint32_t call) { return outcome.calls[call].begin; });
    witnesses_.push_back({&outcome, std::move(order)});
  }
}

bool SerialWitnesses::explain(const Outcome& outcome) const {
  if (outcome.ending != Ending::Completed || outcome.out_of_memory) return false;
  return outcome.is_serial || std::ranges::any_of(witnesses_, [&](const Witness& witness) {
           return keeps_real_time(witness.order, outcome) &&
                  std::ranges::equal(witness.outcome->calls, outcome.calls, same_result);
         });
}

}  // namespace heddle
