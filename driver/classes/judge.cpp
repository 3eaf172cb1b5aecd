#include "classes/judge.h"

#include <llvm/ADT/iterator.h>

#include <algorithm>
#include <bit>
#include <string>
#include <utility>

#include "classes/batches.h"
#include "classes/effect.h"
#include "classes/refusal.h"
#include "classes/witness.h"

namespace heddle {
namespace {

constexpr size_t kMostOrders = 2520;          // Four threads of two calls.
constexpr size_t kMostSerialCalls = 250'000;  // Over all orders, for a test that was lifted from a program.
constexpr size_t kMostExploredOrders = 120;
constexpr uint64_t kSampledSchedules = 4;
// On average. Beside a call that is stuck, a periodic task runs to the limit under every schedule.
constexpr uint64_t kEventsOfASchedule = 30'000;
constexpr int kTimerPauses = 6;

// Each doubles the layouts to try. Without real time, each of those has far more orders.
size_t most_refusals(const Outcome& outcome) { return outcome.weakness == Weakness::None ? 8 : 3; }

bool overlaps_another(const Outcome& outcome, const Layout& layout, uint32_t index) {
  const CallResult& call = outcome.calls[index];
  return std::ranges::any_of(layout, [&](const Sequence& thread) {
    return std::ranges::any_of(thread, [&](uint32_t other) {
      const CallResult& beside = outcome.calls[other];
      return other != index && beside.status != CallStatus::NotMade && beside.begin < call.end &&
             call.begin < beside.end;
    });
  });
}

// Whether the call has ended in some serial order, and never so.
bool has_no_serial_match(const History& history, const SerialOrders& serial, uint32_t call) {
  bool has_any = false;
  for (const auto& [order, outcomes] : serial.runs()) {
    for (const Outcome& outcome : outcomes) {
      if (!has_ended(outcome.calls[call])) continue;
      if (history.matches(call, outcome.calls[call])) return false;
      has_any = true;
    }
  }
  return has_any;
}

Layout one_thread_each(const Layout& layout) {
  Layout apart;
  for (const Sequence& thread : layout) {
    for (const uint32_t call : thread) apart.push_back({call});
  }
  return apart;
}

}  // namespace

bool results_match(const TestRules& rules, uint32_t call, const CallResult& seen, const CallResult& serial) {
  const CallRule& rule = rules.calls[call];
  if (!rule.approximate) {
    return same_result(seen, serial) ||
           (rule.may_show_more && seen.status == serial.status && serial.text.starts_with(seen.text + ", "));
  }
  const auto variation = rules.variations.find(call);
  return has_ended(serial) &&
         (variation == rules.variations.end() || rule.may_show_more || variation->second.agree(seen, serial));
}

Judge::Judge(TestRules rules, Plan plan, Runner runner)
    : rules_(std::move(rules)), runner_(std::move(runner)), layout_(layout_of(rules_.scenario)) {
  plan_.seed = plan.seed;
  plan_.points = std::move(plan.points);
  plan_.idle_limit = plan.idle_limit;
  plan_.event_limit = plan.event_limit;
  plan_.call_limit = plan.call_limit;
  plan_.memory_limit = plan.memory_limit;
  plan_.stall_seconds = plan.stall_seconds;
  plan_.isolate = plan.isolate;
  plan_.simulate_kernel = plan.simulate_kernel;
  // A thread of the class's own may well wake early from a sleep, so what that brings about is allowed.
  plan_.disturb = rules_.owns_threads;
}

SerialOrders& Judge::orders(const Layout& layout, Side side) {
  if (rules_.owns_threads && side == Side::Class) side = Side::Exploring;
  if (const auto known = orders_.find({layout, side}); known != orders_.end()) return known->second;
  Plan plan = plan_;
  plan.strategy = side >= Side::Exploring ? StrategyKind::Auto : StrategyKind::Replay;
  if (side == Side::Sampled) plan.executions = kSampledSchedules;
  if (side == Side::Exploring)
    plan.executions = rules_.owns_threads ? rules_.schedules : rules_.schedules / 8;
  plan.events = plan.executions * kEventsOfASchedule;
  const EncodedScenario& scenario =
      side == Side::Reference && rules_.reference ? *rules_.reference : rules_.scenario;
  return orders_.try_emplace({layout, side}, scenario, layout, std::move(plan), runner_).first->second;
}

// A sequential reference class never waits, so it has no say about calls that do.
Judge::Side Judge::specification(const Outcome& outcome) const {
  return rules_.reference && outcome.ending == Ending::Completed ? Side::Reference : Side::Class;
}

// That a call blocks in a few schedules does not show that it must.
Judge::Side Judge::likeliest_side(const Outcome& outcome) const {
  const bool may_sample = rules_.owns_threads && !rules_.reference && outcome.ending == Ending::Completed;
  return may_sample ? Side::Sampled : specification(outcome);
}

SerialOrders& Judge::every_order(Side side) {
  SerialOrders& serial = orders(layout_, side);
  if (!complete_.insert(&serial).second) return serial;
  const size_t affordable = std::max<size_t>(kMostSerialCalls / (rules_.calls.size() + 1), 8);
  serial.run(serial.all(std::min(affordable, rules_.owns_threads ? kMostExploredOrders : kMostOrders)));
  return serial;
}

void Judge::prepare(const std::vector<const Outcome*>& outcomes) {
  std::map<Side, std::vector<Sequence>> likely;
  for (const Outcome& outcome : llvm::make_pointee_range(outcomes)) {
    if (outcome.ending != Ending::Completed && outcome.ending != Ending::Blocked) continue;
    const History history(outcome, rules_, layout_);
    const Side side = likeliest_side(outcome);
    likely[side].push_back(orders(layout_, side).completed(history.extended({}, history.ended())));
  }
  for (const auto& [side, sequences] : likely) orders(layout_, side).run(sequences);
}

bool Judge::fails_serially() {
  const auto fails = [&](const Outcome& outcome) {
    return fails_alone(outcome) || (rules_.calls_back && outcome.ending == Ending::Blocked);
  };
  const auto an_order_fails = [&](Side side) {
    return std::ranges::any_of(every_order(side).runs(), [&](const auto& run) {
      return !run.second.empty() && std::ranges::all_of(run.second, fails);
    });
  };
  if (!fails_serially_)
    fails_serially_ = (!rules_.owns_threads || an_order_fails(Side::Sampled)) && an_order_fails(Side::Class);
  return *fails_serially_;
}

// After a stale load, a call that changes nothing with this result may have seen any state.
bool Judge::may_be_stale(const Outcome& outcome, uint32_t call) {
  const CallResult& result = outcome.calls[call];
  if (outcome.weakness == Weakness::None || !rules_.enabled.has(Rule::StaleResult) || !has_ended(result) ||
      rules_.calls[call].approximate)
    return false;
  const auto [entry, is_new] = stale_results_.try_emplace({call, result.text});
  if (!is_new) return entry->second;
  const Side side = specification(outcome);
  const Effect effect = effect_of(call, result, every_order(side), orders(without_call(layout_, call), side));
  // An attempt that sees a new head and an old tail gives up, although the queue was never empty.
  const bool may_give_up =
      effect == Effect::NeverGiven && !rules_.calls[call].is_const && result.status == CallStatus::Returned;
  return entry->second =
             effect == Effect::None ||
             (may_give_up && is_refusal(rules_, call, result.text, plan_, runner_, Unclear::Success));
}

bool Judge::has_refused(const Outcome& outcome, uint32_t call) {
  const CallResult& result = outcome.calls[call];
  if (may_be_stale(outcome, call)) return true;
  if (!rules_.calls[call].may_fail || !overlaps_another(outcome, layout_, call)) return false;
  if (result.status != CallStatus::Returned) return result.status == CallStatus::Threw;
  const auto [entry, is_new] = refusals_.try_emplace({call, result.text});
  if (is_new) entry->second = is_refusal(rules_, call, result.text, plan_, runner_, Unclear::Refusal);
  return entry->second;
}

std::vector<uint32_t> Judge::refusals_in(const Outcome& outcome) {
  std::vector<uint32_t> refusals;
  for (const Sequence& thread : layout_) {
    std::ranges::copy_if(thread, std::back_inserter(refusals),
                         [&](uint32_t call) { return has_refused(outcome, call); });
  }
  return refusals;
}

// The test itself first; then without the calls that were allowed to fail, and as quiescence reorders it.
std::vector<Layout> Judge::layouts_for(const Outcome& outcome) {
  std::vector<Layout> layouts = {layout_};
  std::vector<uint32_t> refusals = refusals_in(outcome);
  Layout without_any = layout_;
  for (const uint32_t call : refusals) without_any = without_call(std::move(without_any), call);
  const bool are_too_many = refusals.size() > most_refusals(outcome);
  if (are_too_many) refusals.resize(most_refusals(outcome));
  for (const uint32_t call : refusals) {
    for (size_t known = 0, count = layouts.size(); known < count; ++known) {
      layouts.push_back(without_call(layouts[known], call));
    }
  }
  if (are_too_many) layouts.push_back(std::move(without_any));
  std::reverse(layouts.begin() + 1, layouts.end());
  for (size_t known = 0, count = layouts.size(); rules_.quiescent && known < count; ++known) {
    layouts.push_back(one_thread_each(layouts[known]));
  }
  return layouts;
}

Experiments& Judge::experiments() {
  if (!experiments_) experiments_.emplace(rules_.scenario, plan_, runner_, rules_.enabled);
  return *experiments_;
}

void Judge::leave_out(Variations found, TestRules& rules) {
  for (auto& [call, variation] : found) {
    if (std::exchange(rules.calls[call].approximate, true) && !rules.variations.contains(call)) continue;
    for (const Rule cause : variation.causes) fired_.emplace(cause, call);
    rules.variations[call] = std::move(variation);
  }
}

const TestRules& Judge::timed_rules(const Outcome& outcome) {
  if (outcome.elapsed == 0 || std::ranges::all_of(rules_.calls, &CallRule::approximate)) return rules_;
  const auto [entry, is_new] = rules_by_time_.try_emplace(std::bit_ceil(outcome.elapsed), rules_);
  if (!is_new) return entry->second;
  Variations found = rules_.variations;
  // With a timer, a result may be the same before a task is due and long after, and differ in between.
  for (int shift = 0; shift < (rules_.has_timer ? kTimerPauses : 1); ++shift)
    experiments().vary_clock(entry->first >> shift, found);
  leave_out(std::move(found), entry->second);
  return entry->second;
}

// True if that has just left something out. What the prefix allocates is at the same address in every
// execution, so it is not moved, and results that follow from it stay comparable.
bool Judge::try_addresses() {
  if (std::exchange(tried_addresses_, true) || std::ranges::all_of(rules_.calls, &CallRule::approximate))
    return false;
  Variations found;
  experiments().vary_addresses(static_cast<uint32_t>(rules_.scenario.prefix.size()), found);
  if (found.empty()) return false;
  leave_out(std::move(found), rules_);
  rules_by_time_.clear();
  return true;
}

// The experiments have a sample of the orders, and time may matter only in those that are most like this
// outcome. True if the sample has just gained one.
bool Judge::try_closest_orders(const Outcome& outcome) {
  if (outcome.elapsed == 0) return false;
  std::vector<std::pair<size_t, Sequence>> by_distance;
  for (const auto& [order, runs] : orders(layout_, Side::Class).runs()) {
    if (runs.empty()) continue;
    size_t distance = 0;
    for (size_t call = 0; call < outcome.calls.size(); ++call)
      distance += same_result(outcome.calls[call], runs.front().calls[call]) ? 0 : 1;
    by_distance.emplace_back(distance, order);
  }
  std::ranges::sort(by_distance);
  by_distance.resize(std::min(by_distance.size(), kMostExploredOrders));
  bool has_gained = false;
  for (const auto& [distance, order] : by_distance) has_gained |= experiments().add_order(order);
  if (has_gained) rules_by_time_.clear();
  return has_gained;
}

const TestRules& Judge::rules_for(const Outcome& outcome) {
  try_addresses();
  return timed_rules(outcome);
}

// Most outcomes have one, and it is the cheapest to look for.
bool Judge::has_plain_witness(const Outcome& outcome, const TestRules& rules) {
  SerialOrders& serial = orders(layout_, likeliest_side(outcome));
  return find_witness(History(outcome, rules, layout_), serial, Pending::MustBlock) == Ruling::Fine;
}

bool Judge::has_blocking_call(Side side) {
  return may_block_ && std::ranges::any_of(every_order(side).each_call(), &SerialOrders::Tally::blocks);
}

Ruling Judge::find_order(const Outcome& outcome) {
  bool undecided = false;
  const auto settles = [&undecided](Ruling ruling) {
    undecided |= ruling == Ruling::Undecided;
    return ruling == Ruling::Fine;
  };
  if (has_plain_witness(outcome, rules_)) return Ruling::Fine;
  const TestRules& rules = timed_rules(outcome);
  if (outcome.elapsed > 0 && has_plain_witness(outcome, rules)) return Ruling::Fine;
  const std::vector<Layout> layouts = layouts_for(outcome);
  const Side side = specification(outcome);
  for (const Layout& layout : layouts) {
    const History history(outcome, rules, layout);
    if (settles(find_witness(history, orders(layout, side), Pending::MustBlock))) return Ruling::Fine;
  }
  // With too many refusals, the layout that explains them may not have been tried.
  if (outcome.results_unreliable || (outcome.timed_out_early && !rules_.watchdogs) ||
      refusals_in(outcome).size() > most_refusals(outcome))
    return Ruling::Undecided;

  if (has_blocking_call(side)) {
    for (const Layout& layout : layouts) {
      const History history(outcome, rules, layout);
      if (settles(find_meeting(history, orders(layout, Side::Exploring)))) return Ruling::Fine;
    }
  }
  return undecided ? Ruling::Undecided : Ruling::WrongResults;
}

Ruling Judge::find_order_of_elements(const Outcome& outcome) {
  Sequence interrupted;
  for (const auto& [call, batch] : rules_.batches) {
    if (overlaps_another(outcome, layout_, call)) interrupted.push_back(call);
  }
  if (interrupted.empty()) return Ruling::WrongResults;
  // The elements' calls have other indices, and get experiments of their own.
  TestRules plain = rules_;
  for (const auto& [call, variation] : std::exchange(plain.variations, {}))
    plain.calls[call].approximate = false;
  const Splits splits = splits_of(plain, outcome, interrupted);
  Ruling ruling = splits.complete ? Ruling::WrongResults : Ruling::Undecided;
  for (const Split& split : splits.ways) {
    std::unique_ptr<Judge>& judge = split_judges_[split.name];
    if (!judge) {
      // What whole calls never do is not looked for again in the far more orders of their elements.
      judge = std::make_unique<Judge>(split.rules, plan_, runner_);
      judge->tried_addresses_ = rules_.variations.empty();
      judge->may_block_ = has_blocking_call(specification(outcome));
    }
    ruling = std::min(ruling, judge->explain(split.outcome));
    if (ruling == Ruling::Fine) break;
  }
  if (ruling != Ruling::WrongResults) {
    for (const uint32_t call : interrupted) fired_.emplace(Rule::Batch, call);
  }
  return ruling;
}

Ruling Judge::explain(const Outcome& outcome) {
  Ruling ruling = find_order(outcome);
  if (ruling == Ruling::WrongResults && try_addresses()) ruling = find_order(outcome);
  if (ruling == Ruling::WrongResults && try_closest_orders(outcome)) ruling = find_order(outcome);
  return ruling == Ruling::WrongResults ? find_order_of_elements(outcome) : ruling;
}

Verdict Judge::blame(const Outcome& outcome) {
  const History history(outcome, rules_for(outcome), layout_);
  SerialOrders& serial = every_order(specification(outcome));
  const std::vector<SerialOrders::Tally> calls = serial.each_call();

  // Behind a call that waits for a partner, no order tells whether the next one blocks. Wrong results then
  // come first.
  const bool has_wrong_result = std::ranges::any_of(
      history.ended(), [&](uint32_t call) { return has_no_serial_match(history, serial, call); });
  const auto never_blocks = [&](uint32_t call) {
    return !calls[call].blocks() && !(calls[call].results.empty() && has_wrong_result);
  };
  if (std::ranges::any_of(history.pending(), never_blocks) ||
      (!history.pending().empty() && find_witness(history, serial, Pending::Ignored) == Ruling::Fine)) {
    return {Ruling::Hangs, history.pending()};
  }
  Verdict verdict = {Ruling::WrongResults};
  for (uint32_t call = 0; call < outcome.calls.size(); ++call) {
    const auto fits = [&](const CallResult& result) { return history.matches(call, result); };
    if (!has_ended(outcome.calls[call]) || std::ranges::any_of(calls[call].results, fits)) continue;
    if (has_refused(outcome, call)) continue;
    if (outcome.calls[call].status == CallStatus::Threw) return {Ruling::Throws, {call}};
    verdict.blamed.push_back(call);
  }
  return verdict;
}

Verdict Judge::judge_results(const Outcome& outcome) {
  if (const Ruling ruling = explain(outcome); ruling != Ruling::WrongResults) return {ruling};
  return fails_serially() ? Verdict{Ruling::CallersFault} : blame(outcome);
}

Verdict Judge::judge_weak(Outcome outcome) {
  const bool is_early = outcome.weakness == Weakness::EarlyStores && rules_.enabled.has(Rule::EarlyStore);
  const bool drops_real_time = rules_.enabled.has(Rule::StaleResult);
  for (const Sequence& thread : layout_) {
    for (const uint32_t call : thread) {
      if (drops_real_time) outcome.calls[call].begin = 0;
    }
  }
  Verdict verdict;
  // The class's own threads may miss stores in a serial order too, and those run with none missed.
  if (!is_early && !(drops_real_time && rules_.owns_threads)) {
    verdict = judge_results(outcome);
  } else if (outcome.ending != Ending::Completed) {
    if (!judge_of_hangs_) {
      TestRules rules = rules_;
      for (CallRule& rule : rules.calls) rule.approximate = true;
      rules.variations.clear();
      judge_of_hangs_ = std::make_unique<Judge>(std::move(rules), plan_, runner_);
    }
    verdict = judge_of_hangs_->judge_results(outcome);
  }
  if (verdict.is_fault() || (!is_early && !drops_real_time)) return verdict;
  for (const Sequence& thread : layout_) {
    for (const uint32_t call : thread) fired_.emplace(is_early ? Rule::EarlyStore : Rule::StaleResult, call);
  }
  return verdict;
}

Verdict Judge::judge(const Outcome& outcome) {
  if (outcome.out_of_memory || outcome.ending == Ending::LimitReached ||
      outcome.ending == Ending::Uncontrolled) {
    return {Ruling::Undecided};
  }
  if (is_failure(outcome.ending)) {
    if (outcome.timed_out_early && !rules_.watchdogs && outcome.ending == Ending::Assertion)
      return {Ruling::Undecided};
    return {fails_serially() ? Ruling::CallersFault : Ruling::Fails};
  }
  if (outcome.weakness == Weakness::None) return judge_results(outcome);
  return has_plain_witness(outcome, rules_) ? Verdict() : judge_weak(outcome);
}

}  // namespace heddle
