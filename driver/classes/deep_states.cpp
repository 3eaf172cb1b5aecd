#include "classes/deep_states.h"

#include <algorithm>
#include <set>

namespace heddle {
namespace {

constexpr size_t kMostDeepStates = 128;
constexpr uint32_t kMostLevels = 3;
constexpr uint32_t kFewestRounds = 4;  // The prefix tree soon gets further.
constexpr size_t kMostTurnsOfARepeat = 3;
constexpr uint32_t kRootsOfOneCost = 4;
constexpr uint32_t kMissesOfAState = 4;
constexpr uint32_t kMissesUntilStale = 16 * kMissesOfAState;

uint32_t built_inputs(const ClassModel& model, const Step& call) {
  const auto given = std::span(model.operations[call.operation].parameters).first(call.arguments.size());
  return std::ranges::count_if(
      given, [](const Parameter& one) { return one.type.kind == TypeKind::Built && !one.is_output; });
}

}  // namespace

void DeepStates::learn(PrefixTree::StateId state, const std::vector<Probe>& probes,
                       const std::set<uint64_t>& with_new_code) {
  const auto origin = origins_.find(state);
  const bool is_deep = origin != origins_.end();
  const uint32_t level = is_deep ? origin->second.level : 0;
  const bool goes_on =
      (is_deep ? level < kMostLevels
               : tree_.depth(state) == 0 && count_objects(subject_.model(), tree_.scenario(state)) < 2) &&
      started_.insert(state).second;
  if (is_deep && !with_new_code.empty()) misses_since_news_ = 0;
  std::set<uint32_t> repeated;
  if (is_deep) repeated.insert(origin->second.repeat.call.operation);
  for (const Probe& probe : probes) {
    if (tree_.depth(state) == 0) root_behaviours_.insert(probe.behaviour);
    paths_of_roots_.emplace(tree_.root_of(state), probe.behaviour);
    if (behaviours_.insert(probe.behaviour).second && is_deep && probe.extends())
      plan_tests(state, probe.call, with_new_code.contains(probe.behaviour) ? Novelty::Code : Novelty::Path);
    if (!goes_on || !probe.extends() || !probe.footprint.changes || probe.footprint.partial ||
        probe.threads > 0)
      continue;
    std::vector<Repeat> repeats = repeats_of(subject_.model(), probe.call);
    if (tree_.root_of(state) % 2 == 1) std::ranges::reverse(repeats);
    if (repeats.empty() || !repeated.insert(probe.call.operation).second) continue;
    // Plain calls go first, and those that can only now do their work, as a `pop` can after many a `push`.
    const bool is_as_at_first = is_deep && root_behaviours_.contains(probe.behaviour);
    const uint32_t cost = offers_[{tree_.root_of(state), level, probe.call.operation}]++ + level +
                          built_inputs(subject_.model(), probe.call) + (is_as_at_first ? 1 : 0) +
                          (tree_.root_of(state) / kRootsOfOneCost);
    for (const Repeat& repeat : repeats) waiting_.emplace(cost, Origin{state, repeat, level + 1});
  }
}

bool DeepStates::has_work() const { return !waiting_.empty() && origins_.size() < kMostDeepStates; }

bool DeepStates::is_promising() const { return misses_since_news_ < kMissesUntilStale; }

std::vector<DeepStates::Found> DeepStates::explore(const std::vector<bool>& covered, uint64_t& work) {
  const Origin origin = std::move(waiting_.extract(waiting_.begin()).mapped());
  const std::optional<CallPaths> rounds = subject_.explorer().map(1, [&](size_t, Worker& worker) {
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
    if (paths.insert(path).second && !paths_of_roots_.contains({tree_.root_of(origin.parent), path}) &&
        round >= kFewestRounds)
      turns.emplace(!reaches_new_code, round);
  }
  std::set<uint32_t> counts;
  for (const auto& [is_known_code, round] : turns) {
    if (counts.size() < 2 * kMostTurnsOfARepeat) counts.insert({round, round + 1});
  }
  // One that leads to no state costs far less.
  misses_since_news_ += counts.empty() ? 1 : kMissesOfAState;
  std::vector<Found> found;
  for (const uint32_t count : counts) {
    const PrefixTree::StateId state = tree_.add_deep(origin.parent, origin.repeat, count);
    origins_.emplace(state, origin);
    found.push_back({state,
                     {origin.repeat.in_round(subject_.model(), count),
                      origin.repeat.in_round(subject_.model(), count + 1)}});
    // And another key that takes the same path, which may be one of the same bucket.
    const auto later = std::span(rounds->paths).subspan(std::min<size_t>(count + 2, rounds->paths.size()));
    const auto twin = later.empty() ? later.end() : std::ranges::find(later, rounds->paths[count]);
    if (twin != later.end())
      found.back().next_calls.push_back(
          origin.repeat.in_round(subject_.model(), count + 2 + (twin - later.begin())));
  }
  return found;
}

// A call that is held up early may find that what it was using has been used up, and is in use again.
void DeepStates::plan_tests(PrefixTree::StateId state, const Step& last, Novelty novelty) {
  const Origin& origin = origins_.at(state);
  const size_t rounds = tree_.depth(state) - tree_.depth(origin.parent);
  if (rounds >= longest_thread_) return;
  Scenario scenario = tree_.scenario(state);
  const auto first = scenario.prefix.end() - static_cast<ptrdiff_t>(rounds);
  scenario.threads = {{}, {first, scenario.prefix.end()}};
  scenario.prefix.erase(first, scenario.prefix.end());
  scenario.append(scenario.threads.back(), last);
  for (const Step& beside : {origin.repeat.call, last}) {
    Scenario& test = tests_.emplace(novelty, scenario)->second;
    test.append(test.threads.front(), beside);
    if (last.operation == origin.repeat.call.operation) break;
  }
}

Scenario DeepStates::next_test() { return std::move(tests_.extract(tests_.begin()).mapped()); }

}  // namespace heddle
