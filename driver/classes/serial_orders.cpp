#include "classes/serial_orders.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "support/random.h"

namespace heddle {
namespace {

// False if it was known.
bool add_result(std::vector<CallResult>& results, const CallResult& call) {
  if (std::ranges::any_of(results, [&](const CallResult& known) { return same_result(known, call); }))
    return false;
  results.push_back(call);
  return true;
}

}  // namespace

Layout layout_of(const EncodedScenario& scenario) {
  Layout layout;
  auto index = static_cast<uint32_t>(scenario.prefix.size());
  for (const std::vector<ScenarioCall>& thread : scenario.threads) {
    Sequence& calls = layout.emplace_back(thread.size());
    std::iota(calls.begin(), calls.end(), index);
    index += static_cast<uint32_t>(thread.size());
  }
  return layout;
}

std::vector<ScenarioCall> calls_of(const EncodedScenario& scenario) {
  std::vector<ScenarioCall> calls = scenario.prefix;
  for (const auto& thread : scenario.threads) calls.insert(calls.end(), thread.begin(), thread.end());
  calls.insert(calls.end(), scenario.suffix.begin(), scenario.suffix.end());
  return calls;
}

bool waited(const CallResult& call) { return call.was_stuck || call.status == CallStatus::Unfinished; }

bool has_ended(const CallResult& call) {
  return call.status != CallStatus::NotMade && call.status != CallStatus::Unfinished;
}

bool same_result(const CallResult& one, const CallResult& other) {
  return one.status == other.status && one.text == other.text;
}

bool is_failure(Ending ending) {
  return ending != Ending::Completed && ending != Ending::Blocked && ending != Ending::LimitReached &&
         ending != Ending::Uncontrolled;
}

bool fails_alone(const Outcome& outcome) {
  return is_failure(outcome.ending) && std::ranges::none_of(outcome.calls, [&](const CallResult& call) {
           return call.was_stuck && call.status == CallStatus::Unfinished && call.thread == outcome.thread;
         });
}

SerialOrders::SerialOrders(const EncodedScenario& scenario, Layout layout, Plan plan, Runner runner)
    : layout_(std::move(layout)), runner_(std::move(runner)), indices_(scenario.prefix.size()) {
  const std::vector<ScenarioCall> calls = calls_of(scenario);
  call_count_ = calls.size();
  tallies_.resize(call_count_);

  request_.plan = std::move(plan);
  request_.scenario.prefix = scenario.prefix;
  request_.scenario.suffix = scenario.suffix;
  std::iota(indices_.begin(), indices_.end(), 0);
  for (const Sequence& thread : layout_) {
    const auto number = static_cast<uint16_t>(request_.scenario.threads.size());
    std::vector<ScenarioCall>& made = request_.scenario.threads.emplace_back();
    for (const uint32_t call : thread) {
      made.push_back(calls[call]);
      indices_.push_back(call);
      thread_of_[call] = number;
    }
  }
  for (size_t call = call_count_ - scenario.suffix.size(); call < call_count_; ++call)
    indices_.push_back(static_cast<uint32_t>(call));
  for (const auto& [call, thread] : thread_of_) {
    for (const uint32_t earlier : calls[call].after) {
      if (thread_of_.contains(earlier)) waits_.emplace(call, earlier);
    }
  }
  for (std::vector<ScenarioCall>& thread : request_.scenario.threads) {
    for (ScenarioCall& call : thread) {
      std::erase_if(call.after, [&](uint32_t earlier) { return !thread_of_.contains(earlier); });
      for (uint32_t& earlier : call.after) earlier = std::ranges::find(indices_, earlier) - indices_.begin();
    }
  }
}

// Puts each call off until those that it waits for, and those before it in its thread, have been made.
Sequence SerialOrders::respecting_waits(Sequence left) const {
  if (waits_.empty()) return left;
  Sequence order;
  std::set<uint32_t> made;
  while (!left.empty()) {
    std::set<uint16_t> held_up;
    const auto next = std::ranges::find_if(left, [&](uint32_t call) {
      const auto [first, last] = waits_.equal_range(call);
      if (std::any_of(first, last, [&](const auto& wait) { return !made.contains(wait.second); }))
        held_up.insert(thread_of_.at(call));
      return !held_up.contains(thread_of_.at(call));
    });
    const auto taken = next == left.end() ? left.begin() : next;
    made.insert(order.emplace_back(*taken));
    left.erase(taken);
  }
  return order;
}

void SerialOrders::run(const std::vector<Sequence>& orders) {
  std::vector<Sequence> fresh;
  request_.serial_orders.clear();
  for (const Sequence& order : orders) {
    if (!runs_.try_emplace(order).second) continue;
    if (known_ != nullptr && known_->contains(order)) {
      for (const Outcome& outcome : runs_[order] = known_->at(order)) add_path(order, outcome);
      continue;
    }
    fresh.push_back(order);
    request_.serial_orders.push_back(threads_of(order));
  }
  if (fresh.empty()) return;
  Response response = runner_(request_);
  for (Outcome& outcome : response.outcomes) {
    const Sequence& order = fresh.at(outcome.serial_order);
    add_path(order, runs_[order].emplace_back(in_scenario_terms(std::move(outcome))));
  }
}

const std::vector<Outcome>& SerialOrders::outcomes_of(const Sequence& order) {
  run({order});
  return runs_[order];
}

Outcome SerialOrders::in_scenario_terms(Outcome outcome) const {
  std::vector<CallResult> calls(call_count_);
  for (size_t index = 0; index < std::min(outcome.calls.size(), indices_.size()); ++index) {
    calls[indices_[index]] = std::move(outcome.calls[index]);
  }
  outcome.calls = std::move(calls);
  return outcome;
}

void SerialOrders::add_path(const Sequence& order, const Outcome& outcome) {
  const EncodedScenario& scenario = request_.scenario;
  Sequence path(indices_.begin(), indices_.begin() + std::ssize(scenario.prefix));
  path.insert(path.end(), order.begin(), order.end());
  if (order.size() == thread_of_.size()) {
    path.insert(path.end(), indices_.end() - std::ssize(scenario.suffix), indices_.end());
  }
  const bool limited = outcome.out_of_memory || outcome.ending == Ending::LimitReached ||
                       outcome.ending == Ending::Uncontrolled;
  Node* node = &start_;
  for (const uint32_t index : path) {
    const CallResult& call = outcome.calls[index];
    node = &node->next[index];
    Tally& tally = tallies_[index];
    const bool returned = !call.was_stuck && has_ended(call);
    tally.blocked_nodes -= node->always_blocks() ? 1 : 0;
    node->undecided |= limited;
    node->blocks |=
        call.was_stuck || (call.status == CallStatus::Unfinished && outcome.ending == Ending::Blocked);
    if (returned && add_result(node->results, call)) add_result(tally.results, call);
    tally.blocked_nodes += node->always_blocks() ? 1 : 0;
    if (!returned) return;
  }
}

Sequence SerialOrders::completed(Sequence order) const {
  for (const Sequence& thread : layout_) {
    for (const uint32_t call : thread) {
      if (std::ranges::find(order, call) == order.end()) order.push_back(call);
    }
  }
  return respecting_waits(std::move(order));
}

std::vector<Sequence> SerialOrders::all(size_t limit) const {
  const auto in_calls = [&](const SerialOrder& threads) {
    std::vector<size_t> made(layout_.size());
    Sequence order;
    for (const uint16_t thread : threads) order.push_back(layout_[thread][made[thread]++]);
    return respecting_waits(std::move(order));
  };
  SerialOrder threads = threads_of(completed({}));
  std::ranges::sort(threads);
  std::vector<Sequence> orders = {in_calls(threads)};
  while (std::ranges::next_permutation(threads).found) {
    if (orders.size() < limit) {
      orders.push_back(in_calls(threads));
      continue;
    }
    Random random(limit);
    for (Sequence& order : orders) {
      random.shuffle(threads);
      order = in_calls(threads);
    }
    break;
  }
  return orders;
}

SerialOrder SerialOrders::threads_of(const Sequence& order) const {
  SerialOrder threads;
  threads.reserve(order.size());
  for (const uint32_t call : order) threads.push_back(thread_of_.at(call));
  return threads;
}

}  // namespace heddle
