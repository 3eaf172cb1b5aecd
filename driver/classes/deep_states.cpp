#include "classes/deep_states.h"

#include <algorithm>
#include <set>

namespace heddle {
namespace {

constexpr size_t kRootsRepeatedFrom = 3;
constexpr size_t kMostDeepStates = 64;
constexpr uint32_t kMostLevels = 3;
constexpr uint32_t kFewestRounds = 4;  // The prefix tree soon gets further.
constexpr size_t kMostTurnsOfARepeat = 3;

}  // namespace

void DeepStates::learn(PrefixTree::StateId state, const std::vector<Probe>& probes) {
  const auto origin = origins_.find(state);
  const bool is_deep = origin != origins_.end();
  const uint32_t level = is_deep ? origin->second.level : 0;
  const bool goes_on =
      (is_deep ? level < kMostLevels : state < kRootsRepeatedFrom && tree_.depth(state) == 0) &&
      started_.insert(state).second;
  std::set<uint32_t> repeated;
  if (is_deep) repeated.insert(origin->second.repeat.call.operation);
  for (const Probe& probe : probes) {
    if (behaviours_.insert(probe.behaviour).second && is_deep && probe.extends())
      plan_tests(state, probe.call);
    if (!goes_on || !probe.extends() || !probe.footprint.writes() || probe.threads > 0) continue;
    const std::optional<Repeat> repeat = repeat_of(subject_.model(), probe.call);
    if (repeat && repeated.insert(probe.call.operation).second)
      waiting_.push_back({state, *repeat, level + 1});
  }
}

bool DeepStates::has_work() const { return !waiting_.empty() && origins_.size() < kMostDeepStates; }

std::vector<DeepStates::Found> DeepStates::explore(const std::vector<bool>& covered, uint64_t& work) {
  const Origin origin = std::move(waiting_.front());
  waiting_.pop_front();
  const std::optional<RepeatTrace> rounds = subject_.explorer().map(1, [&](size_t, Worker& worker) {
    return run_rounds(subject_, worker, tree_.scenario(origin.parent), origin.repeat);
  })[0];
  if (!rounds) return {};
  work += rounds->work;
  // Those that reach new code come first, and then those that only combine it anew.
  std::set<std::pair<bool, uint32_t>> turns;
  std::unordered_set<uint64_t> paths;
  std::unordered_set<SiteId> sites;
  for (uint32_t round = 0; round < rounds->paths.size(); ++round) {
    bool reaches_new_code = false;
    for (const SiteId site : rounds->paths[round])
      reaches_new_code |= site < covered.size() && !covered[site] && sites.insert(site).second;
    const uint64_t path =
        behaviour_of(origin.repeat.call.operation, CallStatus::Returned, rounds->paths[round]);
    if (paths.insert(path).second && !behaviours_.contains(path) && round >= kFewestRounds)
      turns.emplace(!reaches_new_code, round);
  }
  std::set<uint32_t> counts;
  for (const auto& [is_known_code, round] : turns) {
    if (counts.size() < 2 * kMostTurnsOfARepeat) counts.insert({round, round + 1});
  }
  std::vector<Found> found;
  for (const uint32_t count : counts) {
    const PrefixTree::StateId state = tree_.add_deep(origin.parent, origin.repeat, count);
    origins_.emplace(state, origin);
    found.push_back({state,
                     {origin.repeat.in_round(subject_.model(), count),
                      origin.repeat.in_round(subject_.model(), count + 1)}});
  }
  return found;
}

// A call that is held up early may find that what it was using has been used up, and is in use again.
void DeepStates::plan_tests(PrefixTree::StateId state, const Step& last) {
  const Origin& origin = origins_.at(state);
  const size_t rounds = tree_.depth(state) - tree_.depth(origin.parent);
  if (rounds >= longest_thread_) return;
  Scenario scenario = tree_.scenario(state);
  const auto first = scenario.prefix.end() - static_cast<ptrdiff_t>(rounds);
  scenario.threads = {{}, {first, scenario.prefix.end()}};
  scenario.prefix.erase(first, scenario.prefix.end());
  scenario.append(scenario.threads.back(), last);
  for (const Step& beside : {origin.repeat.call, last}) {
    Scenario& test = tests_.emplace_back(scenario);
    test.append(test.threads.front(), beside);
    if (last.operation == origin.repeat.call.operation) break;
  }
}

Scenario DeepStates::next_test() {
  Scenario test = std::move(tests_.front());
  tests_.pop_front();
  return test;
}

}  // namespace heddle
