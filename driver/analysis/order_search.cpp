#include "analysis/order_search.h"

#include <algorithm>
#include <utility>

namespace heddle {
namespace {

using enum MemoryOrder;

constexpr uint64_t kFewestExecutions = 500;
constexpr uint64_t kWorkOfSearch = 10'000'000;
constexpr uint64_t kMostWork = 300'000'000;
// A search is so many times as long as one that showed the failure, and the last search longer again.
constexpr uint64_t kMargin = 4;
constexpr int kMostRounds = 6;

// Weakest first, from what the source says up to seq_cst.
std::vector<Orders> ladder_of(const OrderedCall& call) {
  const Orders written = call.written();
  std::vector<Orders> ladder = {written};
  for (const MemoryOrder order : {Relaxed, Acquire, Release, AcquireRelease, Sequential}) {
    if (order != Sequential && ((call.kind == SiteKind::AtomicLoad && releases(order)) ||
                                (call.kind == SiteKind::AtomicStore && acquires(order))))
      continue;
    for (const MemoryOrder failure : {Relaxed, Acquire, Sequential}) {
      // Before C++17, a failure may not be the stronger of the two.
      const Orders orders =
          call.with(combined(combined(written.order, order), call.arguments.size() == 2 ? failure : Relaxed),
                    combined(written.failure, failure));
      if (combined(order, failure) == order && std::ranges::count(ladder, orders) == 0)
        ladder.push_back(orders);
    }
  }
  return ladder;
}

bool is_at_most(const Orders& one, const Orders& other) {
  return combined(one.order, other.order) == other.order &&
         combined(one.failure, other.failure) == other.failure;
}

}  // namespace

OrderSearch::OrderSearch(const Explorer& explorer, const Execution& failing, std::string key,
                         TestRunner run_test)
    : explorer_(explorer),
      failing_(failing),
      key_(std::move(key)),
      run_test_(std::move(run_test)),
      plan_(replay_of(failing.request, {}).plan),
      calls_(explorer.sites()),
      counterexamples_{replay_of(failing.request, failing.outcome.choices).plan} {
  plan_.stop_at_failure = false;
}

Plan OrderSearch::plan_for(const Choice& choice, Plan plan) const {
  plan.stronger_orders.clear();
  for (size_t index = 0; index < choice.size(); ++index) {
    const OrderedCall& call = calls_.calls()[index];
    if (choice[index] == call.written()) continue;
    for (const SiteId site : call.sites)
      plan.stronger_orders.push_back({site, choice[index].order, choice[index].failure});
  }
  std::ranges::sort(plan.stronger_orders, {}, &StrongerOrder::site);
  return plan;
}

Failures OrderSearch::run(const Plan& plan) {
  Failures failures = run_test_(plan);
  work_ += failures.work;
  return failures;
}

// How long a search must be to have a fair chance of showing the failure.
void OrderSearch::measure() {
  if (executions_ != 0) return;
  const uint64_t most =
      std::max<uint64_t>(kWorkOfSearch / (failing_.trace.events.size() + failing_.trace.dropped + 200), 8);
  Plan plan = plan_;
  plan.strategy = StrategyKind::Auto;
  for (plan.executions = kFewestExecutions / kMargin; plan.executions * kMargin < most;
       plan.executions *= 2) {
    plan.seed = ++seed_;
    if (run(plan).replays.contains(key_)) break;
  }
  executions_ = std::min(plan.executions * kMargin, most);
}

// Every schedule if there are few, or else a sample. Returns the replay of a failure that counts.
template <class Counts>
std::optional<Request> OrderSearch::search(Plan plan, uint64_t executions, Counts counts) {
  uint64_t made = 0;
  for (const StrategyKind strategy : {StrategyKind::Dpor, StrategyKind::Auto}) {
    plan.strategy = strategy;
    plan.seed = ++seed_;
    plan.executions = strategy == StrategyKind::Dpor ? executions / kMargin : executions;
    const Failures failures = run(plan);
    for (const auto& [key, replay] : failures.replays) {
      if (counts(failures, key)) return replay;
    }
    made += failures.executions;
    was_exhaustive_ = failures.exhaustive && plan.memory_model != MemoryModel::X86;
    if (was_exhaustive_) break;
  }
  quiet_executions_ = made;
  return std::nullopt;
}

MemoryModel OrderSearch::strongest_model() {
  measure();
  for (const MemoryModel model : {MemoryModel::Sequential, MemoryModel::X86}) {
    const auto is_same = [&](const Failures& /*failures*/, const std::string& key) { return key == key_; };
    Plan replay = counterexamples_.front();
    Plan plan = plan_;
    plan.memory_model = replay.memory_model = model;
    if (model == plan_.memory_model || run(replay).replays.contains(key_) ||
        search(plan, executions_ * kMargin, is_same))
      return model;
  }
  return MemoryModel::Cxx;
}

// One order often has several effects, and a patch that leaves some of them is of little use.
bool OrderSearch::is_to_be_removed(const Failures& failures, const std::string& key) const {
  return key == key_ ||
         (!lasting_.contains(key) &&
          (failures.races.contains(key) || count_weak_choices(failures.replays.at(key).plan.choices) > 0));
}

bool OrderSearch::passes(const Choice& choice, uint64_t executions) {
  const auto counts = [&](const Failures& failures, const std::string& key) {
    return is_to_be_removed(failures, key);
  };
  for (const Plan& counterexample : counterexamples_) {
    const Failures failures = run(plan_for(choice, counterexample));
    if (std::ranges::any_of(failures.replays,
                            [&](const auto& entry) { return counts(failures, entry.first); }))
      return false;
  }
  const std::optional<Request> replay = search(plan_for(choice, plan_), executions, counts);
  if (replay) counterexamples_.push_back(replay->plan);
  return !replay;
}

// Every call at seq_cst, or else at the strongest order below it.
OrderSearch::Choice OrderSearch::raised(bool to_sequential) const {
  Choice choice;
  for (const OrderedCall& call : calls_.calls()) {
    choice.push_back(call.written());
    for (const Orders& orders : ladder_of(call)) {
      const bool adds_sequential =
          orders.failure == Sequential || (orders.order == Sequential && call.written().order != Sequential);
      if (to_sequential || !adds_sequential) choice.back() = orders;
    }
  }
  return choice;
}

// Until seq_cst at all of them removes the failure. False if it never does.
bool OrderSearch::collect_calls() {
  if (!calls_.add(failing_.trace)) return false;
  // Most races have nothing to do with atomics, and one execution tells.
  if (run(plan_for(raised(true), counterexamples_.front())).replays.contains(key_)) return false;
  measure();
  for (int round = 0; round < kMostRounds; ++round) {
    bool has_grown = false;
    bool remains = false;
    lasting_.clear();
    search(plan_for(raised(true), plan_), executions_, [&](const Failures& failures, const std::string& key) {
      if (is_to_be_removed(failures, key))
        has_grown |= calls_.add(explorer_.trace(failures.replays.at(key))->trace);
      lasting_.insert(key);
      remains |= key == key_;
      return false;
    });
    if (!has_grown) return !remains;
  }
  return false;
}

// Puts back what the source says, for as many of these calls as will pass.
void OrderSearch::restore(Choice& choice, size_t begin, size_t end) {
  Choice weaker = choice;
  for (size_t index = begin; index < end; ++index) weaker[index] = calls_.calls()[index].written();
  if (weaker == choice || work_ > kMostWork) return;
  if (passes(weaker, executions_)) {
    choice = std::move(weaker);
  } else if (end - begin > 1) {
    restore(choice, begin, (begin + end) / 2);
    restore(choice, (begin + end) / 2, end);
  }
}

void OrderSearch::weaken(Choice& choice) {
  restore(choice, 0, choice.size());
  for (size_t index = 0; index < choice.size(); ++index) {
    for (const Orders& orders : ladder_of(calls_.calls()[index])) {
      if (orders == choice[index] || work_ > kMostWork) break;
      Choice weaker = choice;
      weaker[index] = orders;
      if (orders == calls_.calls()[index].written() || !is_at_most(orders, choice[index]) ||
          !passes(weaker, executions_))
        continue;
      choice = std::move(weaker);
      break;
    }
  }
}

std::optional<OrderedCalls::Patch> OrderSearch::find_patch() {
  if (!collect_calls()) return std::nullopt;
  for (int round = 0; round < kMostRounds && work_ <= kMostWork; ++round) {
    Choice choice = raised(false);
    if (!passes(choice, executions_)) choice = raised(true);
    weaken(choice);
    // A search that was cut short may have left orders that the failure has nothing to do with.
    if (work_ <= kMostWork && passes(choice, executions_ * kMargin)) return calls_.patch(choice);
    calls_.add(explorer_.trace({counterexamples_.back(), failing_.request.scenario, {}})->trace);
  }
  return std::nullopt;
}

}  // namespace heddle
