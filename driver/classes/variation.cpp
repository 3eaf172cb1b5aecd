#include "classes/variation.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <utility>

#include "explore/explorer.h"

namespace heddle {
namespace {

constexpr size_t kOrdersTried = 24;
constexpr uint64_t kLeastEventsWithPauses = 5000;
constexpr uint64_t kSlowdownWithPauses = 8;
constexpr uint64_t kPauseStep = 16;
constexpr uint64_t kShortestPause = 1000;
// Several, since a result may be only a few bits of an address. Each moves other bits.
constexpr uint32_t kGaps[] = {1, 83, 437, 5003};

llvm::SmallVector<llvm::StringRef> parts_of(const CallResult& call) {
  llvm::SmallVector<llvm::StringRef> parts;
  llvm::StringRef(call.text).split(parts, ", ");
  return parts;
}

Plan undisturbed(Plan plan) {
  plan = replay_of({std::move(plan), {}, {}}, {}).plan;
  plan.disturb = plan.obstruction_free = false;
  return plan;
}

}  // namespace

void Variation::learn(const CallResult& one, const CallResult& other) {
  const auto ones = parts_of(one);
  const auto others = parts_of(other);
  whole_ |= one.status != other.status || ones.size() != others.size();
  if (whole_) return;
  std::set<size_t>& varying = parts_[ones.size()];
  for (size_t part = 0; part < ones.size(); ++part) {
    if (ones[part] != others[part]) varying.insert(part);
  }
}

bool Variation::agree(const CallResult& one, const CallResult& other) const {
  if (whole_) return true;
  const auto ones = parts_of(one);
  const auto others = parts_of(other);
  if (one.status != other.status || ones.size() != others.size()) return false;
  // Only a sample of the orders was tried.
  const auto varying = parts_.find(ones.size());
  if (varying == parts_.end()) return true;
  for (size_t part = 0; part < ones.size(); ++part) {
    if (ones[part] != others[part] && !varying->second.contains(part)) return false;
  }
  return true;
}

Experiments::Experiments(EncodedScenario scenario, Plan plan, Runner runner, RuleSet rules)
    : scenario_(std::move(scenario)),
      plan_(undisturbed(std::move(plan))),
      runner_(std::move(runner)),
      rules_(std::move(rules)),
      plain_(scenario_, layout_of(scenario_), plan_,
             [runner = runner_, events = usual_events_](const Request& request) {
               Response response = runner(request);
               *events = std::max(*events, response.events / std::max<uint64_t>(response.executions, 1));
               return response;
             }),
      orders_(plain_.all(kOrdersTried)) {}

bool Experiments::add_order(const Sequence& order) {
  if (std::ranges::count(orders_, order) > 0) return false;
  orders_.push_back(order);
  unrepeatable_.reset();
  return true;
}

void Experiments::compare(const Plan& changed, const Comparison& take) {
  plain_.run(orders_);
  SerialOrders other(scenario_, layout_of(scenario_), changed, runner_);
  other.run(orders_);
  for (const auto& [order, outcomes] : plain_.runs()) {
    const std::vector<Outcome>& again = other.outcomes_of(order);
    if (outcomes.empty() || again.empty()) continue;
    // A run that was cut off shows nothing of the calls that it did not finish.
    const bool was_cut_off = again.front().limit == Limit::Events;
    was_cut_off_ |= was_cut_off;
    for (uint32_t call = 0; call < outcomes.front().calls.size(); ++call) {
      const CallResult& result = again.front().calls[call];
      if (!was_cut_off || has_ended(result)) take(call, outcomes.front().calls[call], result);
    }
  }
}

std::set<uint32_t> Experiments::differences(const Plan& changed) {
  std::set<uint32_t> calls;
  compare(changed, [&](uint32_t call, const CallResult& one, const CallResult& other) {
    if (!same_result(one, other)) calls.insert(call);
  });
  return calls;
}

void Experiments::blame(Rule cause, const Plan& changed, Variations& found) {
  if (!rules_.has(cause)) return;
  Variations seen = found;
  std::set<uint32_t> differing;
  compare(changed, [&](uint32_t call, const CallResult& one, const CallResult& other) {
    seen[call].learn(one, other);
    if (!same_result(one, other)) differing.insert(call);
  });
  // The change is to blame only if two runs without it agree.
  if (!differing.empty() && !unrepeatable_) unrepeatable_ = differences(plan_);
  for (const uint32_t call : differing) {
    const Rule rule = unrepeatable_->contains(call) ? Rule::Unrepeatable : cause;
    if (rules_.has(rule)) (found[call] = seen[call]).causes.insert(rule);
  }
}

void Experiments::vary_clock(uint64_t nanoseconds, Variations& found) {
  if (nanoseconds == 0 || !rules_.has(Rule::Clock)) return;
  Plan slow = plan_;
  slow.pause = nanoseconds;
  // A periodic task may never catch up with such a clock, and then gets shorter pauses.
  plain_.run(orders_);
  slow.event_limit =
      std::min(slow.event_limit, kLeastEventsWithPauses + (kSlowdownWithPauses * *usual_events_));
  do {
    was_cut_off_ = false;
    blame(Rule::Clock, slow, found);
  } while (was_cut_off_ && (slow.pause /= kPauseStep) >= kShortestPause);
}

void Experiments::vary_addresses(uint32_t first_call, Variations& found) {
  const auto with_gaps = [&](uint32_t heap, uint32_t entropy) {
    Plan plan = plan_;
    plan.first_gap = first_call;
    plan.heap_gap = heap;
    plan.entropy_gap = entropy;
    return plan;
  };
  // Most tests have no such result, and one run for both causes shows that.
  if (std::ranges::all_of(kGaps, [&](uint32_t gap) { return differences(with_gaps(gap, gap)).empty(); }))
    return;
  blame(Rule::Unrepeatable, plan_, found);
  for (const uint32_t gap : kGaps) {
    blame(Rule::Address, with_gaps(gap, 0), found);
    blame(Rule::Random, with_gaps(0, gap), found);
  }
}

}  // namespace heddle
