#include "classes/limit_sampling.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace heddle {
namespace {

constexpr size_t kFirstOrdersSampled = 8;
constexpr int kSamplesOfOneCall = 2;

bool ends_alike(const Outcome& one, const Outcome& other) {
  return one.ending == other.ending &&
         std::ranges::equal(one.calls, other.calls, [](const CallResult& ours, const CallResult& theirs) {
           return same_result(ours, theirs) && ours.was_stuck == theirs.was_stuck;
         });
}

class LimitSampler {
 public:
  LimitSampler(Runner runner, uint32_t low_idle_limit)
      : runner_(std::move(runner)), low_idle_limit_(low_idle_limit) {}

  Response operator()(const Request& request) {
    if (limit_matters_ || request.serial_orders.empty()) return runner_(request);
    Response limited = runner_(with_low_limit(request));
    const Request sample = sample_of(request, limited);
    limit_matters_ =
        !sample.serial_orders.empty() &&
        !std::ranges::equal(runner_(sample).outcomes, runner_(with_low_limit(sample)).outcomes, ends_alike);
    return limit_matters_ ? runner_(request) : limited;
  }

 private:
  Request with_low_limit(Request request) const {
    request.plan.idle_limit = std::min(request.plan.idle_limit, low_idle_limit_);
    return request;
  }

  // With one fixed schedule for each order, so that only the limit can make a difference.
  Request sample_of(Request request, const Response& limited) {
    const std::vector<ScenarioCall> calls = calls_of(request.scenario);
    const std::vector<SerialOrder> orders = std::exchange(request.serial_orders, {});
    std::set<size_t> taken;
    for (const Outcome& outcome : limited.outcomes) {
      if (taken.contains(outcome.serial_order)) continue;
      bool wanted = outcome.ending == Ending::Livelock;
      for (size_t index = 0; index < std::min(calls.size(), outcome.calls.size()); ++index) {
        if (!waited(outcome.calls[index])) continue;
        const int earlier = samples_[{calls[index].thunk, calls[index].arguments}]++;
        wanted |= sampled_ < kFirstOrdersSampled || earlier < kSamplesOfOneCall;
      }
      if (!wanted) continue;
      ++sampled_;
      taken.insert(outcome.serial_order);
      request.serial_orders.push_back(orders[outcome.serial_order]);
    }
    request.plan.strategy = StrategyKind::Replay;
    request.plan.executions = 1;
    return request;
  }

  Runner runner_;
  uint32_t low_idle_limit_;
  bool limit_matters_ = false;
  size_t sampled_ = 0;
  std::map<std::pair<uint32_t, std::string>, int> samples_;
};

}  // namespace

Runner sampling_high_limit(Runner runner, uint32_t low_idle_limit) {
  return LimitSampler(std::move(runner), low_idle_limit);
}

}  // namespace heddle
