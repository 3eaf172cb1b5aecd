#include "jobs/reproduce/generator.h"

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/events.h"
#include "scenario/edit.h"
#include "scenario/parser.h"
#include "scenario/shard.h"
#include "scenario/storage.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr size_t kPlainCallsOfAMethod = 6;
constexpr size_t kStatesInStrictOrder = 48;
constexpr size_t kMostQueuedTests = 300'000;
constexpr uint32_t kDefaultThreads = 3;
constexpr uint32_t kDefaultCalls = 2;
constexpr uint32_t kMostDumpThreads = 4;
constexpr size_t kVariantsOfATest = 3;
constexpr uint32_t kUndivertedPenalty = 2;

// The work spent on looking for a better test before a doubtful one is explored, and before a pruned one is.
constexpr uint64_t kLookAheadWork = 2'000'000;
constexpr uint64_t kLongLookAheadWork = 12'000'000;
// After this many tests, some turns go to pruned ones even while others are left.
constexpr uint64_t kTestsBeforePrunedOnes = 24;

}  // namespace

TestGenerator::TestGenerator(const Reproduction& reproduction, ClassUnderTest& subject, StateSpace states,
                             Pruning& pruning, bool ranks)
    : reproduction_(reproduction),
      subject_(subject),
      pruning_(pruning),
      ranks_(ranks),
      random_(states.random),
      values_(states.values),
      tree_(states.tree),
      composer_(states.composer) {
  for (PrefixTree::StateId root = 0; root < tree_.size(); ++root) level_.push_back(root);
}

std::vector<QueuedTest> TestGenerator::next(size_t count) {
  const Budget& budget = subject_.explorer().budget();
  while (!budget.exhausted()) {
    if (demote_first_test()) continue;
    if (!should_visit()) break;
    visit_state();
    if (queue_.empty()) break;
  }
  std::vector<QueuedTest> tests;
  while (tests.size() < count) {
    std::optional<QueuedTest> test = take(taken_ >= kTestsBeforePrunedOnes && taken_ % 3 == 0);
    if (!test) break;
    if (!subject_.contract().allows(scenario(*test))) continue;
    ++taken_;
    tests.push_back(std::move(*test));
  }
  return tests;
}

bool TestGenerator::should_visit() const {
  if (queue_.empty()) return true;
  const uint32_t penalty = queue_.begin()->first;
  if (penalty == 0) return 4 * probe_work_ < test_work_;
  const bool has_new_states =
      !nearing_.empty() || !level_.empty() || !next_level_.empty() || !next_level_rest_.empty();
  const uint64_t allowance = penalty < kPrunedPenalty || reached_point_ ? kLookAheadWork : kLongLookAheadWork;
  return probe_work_ < test_work_ + (has_new_states ? allowance : 0);
}

// A check that is overtaken fails only if the other call would have changed its answer. That takes one more
// sequential run to see, so it is left until the test is first in line.
bool TestGenerator::demote_first_test() {
  if (queue_.empty() || !std::exchange(queue_.begin()->second.needs_recheck, false)) return false;
  QueuedTest test = queue_.begin()->second;
  const Visit& visit = visits_[test.visit];
  Scenario disturbed = tree_.scenario(visit.state);
  disturbed.append(disturbed.prefix, visit.calls[test.threads[1][0]]);
  const uint32_t crashing = test.threads[0][0];
  const std::optional<Probe> made = subject_.explorer().map(1, [&](size_t, Worker& worker) {
    return probe(subject_, worker, disturbed, visit.calls[crashing]);
  })[0];
  if (!made) return false;
  probe_work_ += made->work;
  if (made->behaviour != visit.behaviours[crashing]) return false;
  queue_.erase(queue_.begin());
  test.penalty = std::min(test.penalty + kUndivertedPenalty, kPrunedPenalty - 1);
  enqueue(std::move(test));
  return true;
}

PrefixTree::StateId TestGenerator::next_state() {
  if (!nearing_.empty()) {
    const PrefixTree::StateId state = nearing_.front();
    nearing_.pop_front();
    return state;
  }
  if (level_.empty()) {
    level_ = std::exchange(next_level_, {});
    std::ranges::copy(std::exchange(next_level_rest_, {}), std::back_inserter(level_));
  }
  if (level_.empty() || (visits_.size() >= kStatesInStrictOrder && visits_.size() % 2 == 0))
    return tree_.next(tree_queue_);
  const PrefixTree::StateId state = level_.front();
  level_.pop_front();
  return state;
}

void TestGenerator::visit_state() {
  const PrefixTree::StateId state = next_state();
  const Scenario prefix = tree_.scenario(state);
  const std::vector<Step> calls =
      composer_.probes_for(prefix, visited_.insert(state).second ? kPlainCallsOfAMethod : 1);
  std::vector<SequentialRun> runs;
  const auto run = [&](size_t index, Worker& worker) {
    return run_alone(reproduction_, worker, prefix, calls[index]);
  };
  for (std::optional<SequentialRun>& made : subject_.explorer().map(calls.size(), run)) {
    if (!made) continue;
    probe_work_ += made->probe.work;
    if (made->probe.refused) refusals_.try_emplace(made->probe.call.operation, made->probe.message);
    best_depth_ = std::max(best_depth_, made->depth);
    for (const auto& [site, left, right] : made->probe.footprint.comparisons) {
      values_.add_integer(static_cast<int64_t>(left));
      values_.add_integer(static_cast<int64_t>(right));
    }
    values_.add_result(made->probe.result.text);
    const Resemblance best = sequential_ ? sequential_->likeness.resemblance : Resemblance::None;
    if (made->failure.resemblance > best) {
      sequential_ = {prefix, made->failure};
      sequential_->scenario.append(sequential_->scenario.threads.emplace_back(), made->probe.call);
    }
    if (made->probe.is_usable()) runs.push_back(std::move(*made));
  }
  digest(state, runs);
}

bool TestGenerator::may_crash(const Step& call) const {
  return std::ranges::any_of(reproduction_.target.stacks, [&](const TargetStack& stack) {
    return stack.operations.empty() || std::ranges::count(stack.operations, call.operation) > 0;
  });
}

void TestGenerator::digest(PrefixTree::StateId state, const std::vector<SequentialRun>& runs) {
  const auto visit = static_cast<uint32_t>(visits_.size());
  Visit& made = visits_.emplace_back(Visit{state, {}, {}, {}});
  std::vector<const SequentialRun*> overlapping;
  for (const SequentialRun& run : runs) {
    if (!subject_.contract().may_overlap(run.probe.call.operation)) continue;
    if (!run.changed.empty()) made.mutators.push_back(static_cast<uint32_t>(made.calls.size()));
    made.calls.push_back(run.probe.call);
    made.behaviours.push_back(run.probe.behaviour);
    overlapping.push_back(&run);
  }
  const bool hang = reproduction_.target.is_hang();
  std::set<const SequentialRun*> interfering;
  for (uint32_t first = 0; first < overlapping.size(); ++first) {
    if (!may_crash(made.calls[first])) continue;
    reached_point_ |= overlapping[first]->reaches_point;
    for (uint32_t second = 0; second < overlapping.size(); ++second) {
      const RunPair pair{*overlapping[first], *overlapping[second], hang};
      if (interferes(pair)) interfering.insert(overlapping[second]);
      ++candidates_;
      const uint32_t penalty =
          pruning_.penalty(pair) + (ranks_ ? rank_penalty(pair, reproduction_.target) : 0);
      enqueue(
          {.visit = visit,
           .threads = {{first}, {second}},
           .penalty = penalty,
           .needs_recheck = ranks_ && penalty < kPrunedPenalty && must_divert(pair, reproduction_.target)});
    }
  }
  if (hang) add_dump_test(visit, visit == 0);
  for (const SequentialRun& run : runs) grow(state, run, interfering.contains(&run));
}

void TestGenerator::grow(PrefixTree::StateId state, const SequentialRun& run, bool interferes) {
  // The generator of other shapes may have been there first.
  const std::optional<PrefixTree::StateId> child = tree_.grow(state, run.probe);
  if (!child || arrivals_.contains(*child)) return;
  const Scenario before = tree_.scenario(state);
  const auto arrival = arrivals_.find(state);
  const bool is_root = arrival == arrivals_.end();
  const uint64_t route =
      combine(is_root ? count_objects(subject_.model(), before) : arrival->second.route, run.coverage);
  const bool nears =
      ranks_ && interferes && !is_root && arrival->second.call == run.probe.call &&
      nears_a_branch(arrival->second.distances, run.distances, kMaxPrefixCalls - tree_.depth(state));
  arrivals_[*child] = {route, run.probe.call, run.distances};
  // One that differs from an earlier state only in its values is left to the tree's own order.
  if (!known_routes_.insert(route).second) return;
  if (nears) return nearing_.push_back(*child);
  const bool allocates = std::ranges::count(reproduction_.target.allocating, run.probe.call.operation) > 0;
  (interferes || allocates ? next_level_ : next_level_rest_).push_back(*child);
}

// One thread for each that the dump shows in the class, each making its call twice.
void TestGenerator::add_dump_test(uint32_t visit, bool plainest) {
  const ClassOptions& limits = subject_.recipe().options;
  const std::vector<Step>& calls = visits_[visit].calls;
  std::vector<TargetStack> stacks = reproduction_.target.stacks;
  if (!plainest) random_.shuffle(stacks);
  QueuedTest test{visit, {}, plainest ? 1 : kPrunedPenalty - 1};
  for (const TargetStack& stack : stacks) {
    std::vector<uint32_t> fitting;
    for (uint32_t call = 0; call < calls.size(); ++call) {
      if (std::ranges::count(stack.operations, calls[call].operation) > 0) fitting.push_back(call);
    }
    if (fitting.empty() || test.threads.size() == (limits.threads != 0 ? limits.threads : kMostDumpThreads))
      continue;
    test.threads.emplace_back(limits.calls == 1 ? 1 : kDefaultCalls,
                              plainest ? fitting[0] : random_.pick(fitting));
  }
  if (test.threads.size() > 1) enqueue(std::move(test));
}

void TestGenerator::enqueue(QueuedTest test) {
  if (queue_.size() == kMostQueuedTests) {
    if (test.penalty >= queue_.rbegin()->first) return;
    queue_.erase(std::prev(queue_.end()));
  }
  const uint32_t penalty = test.penalty;
  queue_.emplace(penalty, std::move(test));
}

std::optional<QueuedTest> TestGenerator::take(bool pruned_first) {
  while (!queue_.empty()) {
    auto entry = pruned_first ? queue_.lower_bound(kPrunedPenalty) : queue_.begin();
    if (entry == queue_.end()) entry = queue_.begin();
    QueuedTest test = std::move(queue_.extract(entry).mapped());
    if (test.attempts > 0) return test;
    // A second visit repeats tests of the first, and the threads' order does not matter.
    Scenario unordered = scenario(test);
    std::vector<std::string> threads;
    for (const std::vector<Step>& calls : std::exchange(unordered.threads, {})) {
      unordered.threads = {calls};
      for (Step& step : unordered.threads.front()) step.id = kNoStep;
      threads.push_back(store_scenario(subject_.model(), unordered));
    }
    std::ranges::sort(threads);
    const SearchOptions& options = subject_.options();
    const bool is_ours = test.is_variant || shard_of(scenario(test), options.shards) == options.shard;
    if (is_ours && known_tests_.insert(stable_hash(join(threads, "|"))).second) return test;
  }
  return std::nullopt;
}

Scenario TestGenerator::scenario(const QueuedTest& test) const {
  const Visit& visit = visits_[test.visit];
  Scenario scenario = tree_.scenario(visit.state);
  for (const std::vector<uint32_t>& thread : test.threads) {
    std::vector<Step>& calls = scenario.threads.emplace_back();
    for (const uint32_t call : thread) scenario.append(calls, visit.calls[call]);
  }
  drop_unused_objects(subject_.model(), scenario);
  return scenario;
}

Scenario TestGenerator::parse(const GivenScenario& given) const {
  return parse_scenario(subject_.model(), given.text, tree_.first_constructor(), given.origin).scenario;
}

void TestGenerator::passed(QueuedTest test, bool finished, uint64_t work) {
  test_work_ += work;
  const ClassOptions& limits = subject_.recipe().options;
  const Visit& visit = visits_[test.visit];
  for (size_t variant = 0; variant < kVariantsOfATest && test.attempts == 0 && !visit.mutators.empty();
       ++variant) {
    QueuedTest larger{.visit = test.visit,
                      .threads = test.threads,
                      .penalty = test.penalty + kPrunedPenalty,
                      .is_variant = true};
    const size_t thread = 1 + random_.below(larger.threads.size());
    if (thread == larger.threads.size()) larger.threads.emplace_back();
    larger.threads[thread].push_back(random_.pick(visit.mutators));
    if (larger.threads.size() <= (limits.threads != 0 ? limits.threads : kDefaultThreads) &&
        larger.threads[thread].size() <= (limits.calls != 0 ? limits.calls : kDefaultCalls)) {
      enqueue(std::move(larger));
    }
  }
  if (finished) return;
  ++test.attempts;
  test.penalty += kPrunedPenalty;
  enqueue(std::move(test));
}

}  // namespace heddle
