#include "jobs/common/judge.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <string>
#include <string_view>
#include <utility>

#include "jobs/common/clock_dependence.h"
#include "jobs/common/witness.h"

namespace heddle {
namespace {

constexpr size_t kMostOrders = 2520;          // Four threads of two calls.
constexpr size_t kMostSerialCalls = 250'000;  // Over all orders, for a test that was lifted from a program.
constexpr size_t kMostExploredOrders = 120;
constexpr size_t kMostRefusals = 8;
constexpr uint64_t kGlancingSchedules = 4;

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

Layout one_thread_each(const Layout& layout) {
  Layout apart;
  for (const Sequence& thread : layout) {
    for (const uint32_t call : thread) apart.push_back({call});
  }
  return apart;
}

}  // namespace

bool looks_like_refusal(const CallResult& call) {
  if (call.status != CallStatus::Returned) return call.status == CallStatus::Threw;
  // The returned value comes first, before any out-parameters.
  std::string word = call.text.substr(0, call.text.find_first_of(" ,;"));
  if (const size_t scope = word.rfind("::"); scope != std::string::npos) word.erase(0, scope + 2);
  for (char& letter : word) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (word.empty() || word == "0" || word == "\"\"" || word[0] == '-') return true;
  if (std::isalpha(static_cast<unsigned char>(word[0])) == 0) return word.find("false") != std::string::npos;
  return word != "true" && word != "ok" && word != "kok" && word.find("succe") == std::string::npos;
}

Judge::Judge(TestRules rules, Plan plan, Runner runner)
    : rules_(std::move(rules)), runner_(std::move(runner)), layout_(layout_of(rules_.scenario)) {
  plan_.seed = plan.seed;
  plan_.points = std::move(plan.points);
  plan_.idle_limit = plan.idle_limit;
  plan_.event_limit = plan.event_limit;
  plan_.memory_limit = plan.memory_limit;
  plan_.stall_seconds = plan.stall_seconds;
  plan_.isolate = plan.isolate;
  // A thread of the class's own may well wake early from a sleep, so what that brings about is allowed.
  plan_.disturb = rules_.owns_threads;
}

SerialOrders& Judge::orders(const Layout& layout, Side side) {
  if (rules_.owns_threads && side == Side::Class) side = Side::Exploring;
  if (const auto known = orders_.find({layout, side}); known != orders_.end()) return known->second;
  Plan plan = plan_;
  plan.strategy = side >= Side::Exploring ? StrategyKind::Auto : StrategyKind::Replay;
  if (side == Side::Glancing) plan.executions = kGlancingSchedules;
  if (side == Side::Exploring)
    plan.executions = rules_.owns_threads ? rules_.schedules : rules_.schedules / 8;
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
  const bool may_glance = rules_.owns_threads && !rules_.reference && outcome.ending == Ending::Completed;
  return may_glance ? Side::Glancing : specification(outcome);
}

SerialOrders& Judge::every_order(Side side) {
  SerialOrders& serial = orders(layout_, side);
  if (!complete_.insert(&serial).second) return serial;
  const size_t affordable = std::max<size_t>(kMostSerialCalls / (rules_.calls.size() + 1), 8);
  serial.run(serial.all(std::min(affordable, rules_.owns_threads ? kMostExploredOrders : kMostOrders)));
  return serial;
}

void Judge::prepare(const std::vector<Outcome>& outcomes) {
  std::map<Side, std::vector<Sequence>> likely;
  for (const Outcome& outcome : outcomes) {
    if (outcome.ending != Ending::Completed && outcome.ending != Ending::Blocked) continue;
    const History history(outcome, rules_, layout_);
    const Side side = likeliest_side(outcome);
    likely[side].push_back(orders(layout_, side).completed(history.extended({}, history.ended())));
  }
  for (const auto& [side, sequences] : likely) orders(layout_, side).run(sequences);
}

bool Judge::fails_serially() {
  const auto an_order_fails = [&](Side side) {
    return std::ranges::any_of(every_order(side).runs(), [](const auto& run) {
      return !run.second.empty() && std::ranges::all_of(run.second, fails_alone);
    });
  };
  if (!fails_serially_)
    fails_serially_ = (!rules_.owns_threads || an_order_fails(Side::Glancing)) && an_order_fails(Side::Class);
  return *fails_serially_;
}

std::vector<uint32_t> Judge::refusals_in(const Outcome& outcome) const {
  std::vector<uint32_t> refusals;
  for (const Sequence& thread : layout_) {
    std::ranges::copy_if(thread, std::back_inserter(refusals), [&](uint32_t call) {
      return rules_.calls[call].may_fail && looks_like_refusal(outcome.calls[call]) &&
             overlaps_another(outcome, layout_, call);
    });
  }
  return refusals;
}

// The test itself first; then without the calls that were allowed to fail, and as quiescence reorders it.
std::vector<Layout> Judge::layouts_for(const Outcome& outcome) const {
  std::vector<Layout> layouts = {layout_};
  std::vector<uint32_t> refusals = refusals_in(outcome);
  refusals.resize(std::min(refusals.size(), kMostRefusals));
  for (const uint32_t call : refusals) {
    for (size_t known = 0, count = layouts.size(); known < count; ++known) {
      layouts.push_back(layouts[known]);
      for (Sequence& thread : layouts.back()) std::erase(thread, call);
    }
  }
  std::reverse(layouts.begin() + 1, layouts.end());
  for (size_t known = 0, count = layouts.size(); rules_.quiescent && known < count; ++known) {
    layouts.push_back(one_thread_each(layouts[known]));
  }
  return layouts;
}

const TestRules& Judge::rules_for(const Outcome& outcome) {
  if (outcome.elapsed == 0 || std::ranges::all_of(rules_.calls, &CallRule::approximate)) return rules_;
  const auto [entry, is_new] = rules_by_time_.try_emplace(std::bit_ceil(outcome.elapsed), rules_);
  if (!is_new) return entry->second;
  for (const uint32_t call : clock_dependent_calls(rules_.scenario, plan_, runner_, entry->first)) {
    if (!std::exchange(entry->second.calls[call].approximate, true)) clock_dependent_.insert(call);
  }
  return entry->second;
}

// Most outcomes have one, and it is the cheapest to look for.
bool Judge::has_plain_witness(const Outcome& outcome, const TestRules& rules) {
  SerialOrders& serial = orders(layout_, likeliest_side(outcome));
  return find_witness(History(outcome, rules, layout_), serial, Pending::MustBlock) == Ruling::Fine;
}

Ruling Judge::explain(const Outcome& outcome) {
  bool undecided = false;
  const auto settles = [&undecided](Ruling ruling) {
    undecided |= ruling == Ruling::Undecided;
    return ruling == Ruling::Fine;
  };
  if (has_plain_witness(outcome, rules_)) return Ruling::Fine;
  const TestRules& rules = rules_for(outcome);
  if (outcome.elapsed > 0 && has_plain_witness(outcome, rules)) return Ruling::Fine;
  const std::vector<Layout> layouts = layouts_for(outcome);
  const Side side = specification(outcome);
  for (const Layout& layout : layouts) {
    const History history(outcome, rules, layout);
    if (settles(find_witness(history, orders(layout, side), Pending::MustBlock))) return Ruling::Fine;
  }
  // With too many refusals, the layout that explains them may not have been tried.
  if (outcome.results_unreliable || outcome.rushed || refusals_in(outcome).size() > kMostRefusals)
    return Ruling::Undecided;

  if (std::ranges::any_of(every_order(side).each_call(), &SerialOrders::Tally::blocks)) {
    for (const Layout& layout : layouts) {
      const History history(outcome, rules, layout);
      if (settles(find_meeting(history, orders(layout, Side::Exploring)))) return Ruling::Fine;
    }
  }
  return undecided ? Ruling::Undecided : Ruling::WrongResults;
}

Verdict Judge::blame(const Outcome& outcome) {
  const History history(outcome, rules_for(outcome), layout_);
  SerialOrders& serial = every_order(specification(outcome));
  const std::vector<SerialOrders::Tally> calls = serial.each_call();

  const auto never_blocks = [&](uint32_t call) { return !calls[call].blocks(); };
  if (std::ranges::any_of(history.pending(), never_blocks) ||
      (!history.pending().empty() && find_witness(history, serial, Pending::Ignored) == Ruling::Fine)) {
    return {Ruling::Hangs, history.pending()};
  }
  Verdict verdict = {Ruling::WrongResults};
  for (uint32_t call = 0; call < outcome.calls.size(); ++call) {
    const auto fits = [&](const CallResult& result) { return history.matches(call, result); };
    if (!has_ended(outcome.calls[call]) || std::ranges::any_of(calls[call].results, fits)) continue;
    if (rules_.calls[call].may_fail && looks_like_refusal(outcome.calls[call])) continue;
    if (outcome.calls[call].status == CallStatus::Threw) return {Ruling::Throws, {call}};
    verdict.blamed.push_back(call);
  }
  return verdict;
}

Verdict Judge::judge(const Outcome& outcome) {
  if (outcome.out_of_memory || outcome.ending == Ending::LimitReached ||
      outcome.ending == Ending::Uncontrolled) {
    return {Ruling::Undecided};
  }
  if (is_failure(outcome.ending)) {
    if (outcome.rushed && outcome.ending == Ending::Assertion) return {Ruling::Undecided};
    return {fails_serially() ? Ruling::CallersFault : Ruling::Fails};
  }
  if (const Ruling ruling = explain(outcome); ruling != Ruling::WrongResults) return {ruling};
  return fails_serially() ? Verdict{Ruling::CallersFault} : blame(outcome);
}

}  // namespace heddle
