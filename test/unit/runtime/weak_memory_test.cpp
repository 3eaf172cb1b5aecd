// The memory models, on seeded random litmus tests.
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "cxx_axioms.h"
#include "explore/explorer.h"
#include "store_buffers.h"

namespace heddle {
namespace {

Litmus random_litmus(unsigned seed, unsigned most_threads, unsigned most_operations) {
  using enum LitmusOperation::Kind;
  constexpr LitmusOperation::Kind kKinds[] = {
      Load, Load, Load, Load, Store, Store, Store, Store, Exchange, CompareExchange, Fence, Fence};
  std::mt19937 random(seed);
  const unsigned locations = 2 + (random() % 2);
  const unsigned sequential_odds = 2 + (random() % 3);
  const auto order_among = [&](const std::vector<std::memory_order>& orders) {
    return static_cast<uint8_t>(random() % sequential_odds == 0 ? std::memory_order_seq_cst
                                                                : orders[random() % orders.size()]);
  };
  const auto relaxed = std::memory_order_relaxed;
  const auto acquire = std::memory_order_acquire;
  const auto release = std::memory_order_release;
  std::vector<uint8_t> written[kLitmusLocations] = {{0}, {0}, {0}};
  uint8_t value = 0;
  Litmus litmus(2 + (random() % (most_threads - 1)));
  for (std::vector<LitmusOperation>& thread : litmus) {
    thread.resize(2 + (random() % (most_operations - 1)));
    for (LitmusOperation& operation : thread) {
      operation.kind = kKinds[random() % std::size(kKinds)];
      operation.location = random() % locations;
      operation.order = operation.kind == Load ? order_among({relaxed, acquire})
                        : operation.kind == Store
                            ? order_among({relaxed, release})
                            : order_among({relaxed, acquire, release, std::memory_order_acq_rel});
      operation.failure = order_among({relaxed, acquire});
      operation.value = ++value;
      std::vector<uint8_t>& values = written[operation.location];
      operation.expected = values[random() % values.size()];
      if (operation.kind != Load && operation.kind != Fence) values.push_back(value);
    }
  }
  return litmus;
}

ScenarioCall call_making(const std::vector<LitmusOperation>& operations) {
  ScenarioCall call;
  call.arguments.assign(reinterpret_cast<const char*>(operations.data()),
                        operations.size() * sizeof(LitmusOperation));
  return call;
}

Request request_for(const Litmus& litmus, MemoryModel model, StrategyKind strategy, uint64_t executions) {
  Request request;
  request.plan.strategy = strategy;
  request.plan.executions = executions;
  request.plan.memory_model = model;
  request.plan.bound = UINT32_MAX;
  for (const std::vector<LitmusOperation>& thread : litmus)
    request.scenario.threads.push_back({call_making(thread)});
  std::vector<LitmusOperation> final_loads(kLitmusLocations);
  for (uint8_t location = 0; location < kLitmusLocations; ++location)
    final_loads[location].location = location;
  request.scenario.suffix = {call_making(final_loads)};
  return request;
}

LitmusResult result_in(const Outcome& outcome) {
  LitmusResult result;
  for (const CallResult& call : outcome.calls) result.push_back(call.text);
  return result;
}

std::set<LitmusResult> results_in(const Response& response) {
  std::set<LitmusResult> results;
  for (const Outcome& outcome : response.outcomes) results.insert(result_in(outcome));
  return results;
}

class LitmusTests : public testing::Test {
 protected:
  Response run(const Request& request) { return worker_.run(request); }

 private:
  Worker worker_{Program{HEDDLE_LITMUS}, nullptr};
};

TEST(CxxAxioms, TellStoreBufferingWithAndWithoutSeqCstApart) {
  for (const std::memory_order order : {std::memory_order_relaxed, std::memory_order_seq_cst}) {
    const auto store_then_load = [&](uint8_t own) -> std::vector<LitmusOperation> {
      return {{LitmusOperation::Store, own, static_cast<uint8_t>(order), 0, 1, 0},
              {LitmusOperation::Load, static_cast<uint8_t>(1 - own), static_cast<uint8_t>(order), 0, 0, 0}};
    };
    const Litmus litmus = {store_then_load(0), store_then_load(1)};
    const LitmusResult both_miss = {"AA", "AA", "BBA"};
    EXPECT_EQ(CxxAxioms(litmus, both_miss).hold(), order == std::memory_order_relaxed);
    EXPECT_EQ(StoreBuffers(litmus).results().contains(both_miss), order == std::memory_order_relaxed);
    EXPECT_TRUE(CxxAxioms(litmus, {"AB", "AA", "BBA"}).hold());
    EXPECT_FALSE(CxxAxioms(litmus, {"AB", "AA", "ABA"}).hold());
  }
}

TEST_F(LitmusTests, EveryExecutionIsOneThatTheStandardAllows) {
  size_t checked = 0;
  for (unsigned seed = 1; seed <= 400; ++seed) {
    const Litmus litmus = random_litmus(seed, 4, 2 + (seed % 5));
    const StrategyKind strategy = seed % 3 == 0 ? StrategyKind::Dpor : StrategyKind::Auto;
    for (const Outcome& outcome : run(request_for(litmus, MemoryModel::Cxx, strategy, 200)).outcomes) {
      if (outcome.weakness == Weakness::None) continue;
      ASSERT_TRUE(CxxAxioms(litmus, result_in(outcome)).hold())
          << seed << testing::PrintToString(result_in(outcome));
      ++checked;
    }
  }
  EXPECT_GE(checked, 5000U);
}

// A few are missed, since the seq_cst order is nearly that of execution.
TEST_F(LitmusTests, TheX86ModelGivesWhatStoreBuffersGive) {
  unsigned complete = 0;
  unsigned weaker = 0;
  for (unsigned seed = 1; seed <= 300; ++seed) {
    const Litmus litmus = random_litmus(seed, 2 + (seed % 8 / 7), seed % 8 == 7 ? 2 : 4);
    const auto results_under = [&](MemoryModel model) {
      return results_in(run(request_for(litmus, model, StrategyKind::Bounded, 20'000)));
    };
    const std::set<LitmusResult> results = results_under(MemoryModel::X86);
    const StoreBuffers machine(litmus);
    ASSERT_TRUE(std::ranges::includes(machine.results(), results)) << seed;
    complete += results == machine.results() ? 1 : 0;
    weaker += results != results_under(MemoryModel::Sequential) ? 1 : 0;
  }
  EXPECT_GE(complete, 295U);
  EXPECT_GE(weaker, 3U);
}

TEST_F(LitmusTests, DporReachesExactlyTheResultsOfPlainEnumeration) {
  unsigned compared = 0;
  for (unsigned seed = 1; seed <= 200; ++seed) {
    const Litmus litmus = random_litmus(seed, 2 + (seed % 2), 4 - (2 * (seed % 2)));
    const Response all = run(request_for(litmus, MemoryModel::Cxx, StrategyKind::Bounded, 20'000));
    if (!all.exhaustive) continue;
    ASSERT_EQ(results_in(run(request_for(litmus, MemoryModel::Cxx, StrategyKind::Dpor, 20'000))),
              results_in(all))
        << seed;
    ++compared;
  }
  EXPECT_GE(compared, 120U);
}

TEST_F(LitmusTests, EveryOutcomeReplays) {
  for (unsigned seed = 1; seed <= 40; ++seed) {
    const Request request = request_for(random_litmus(seed, 3, 4), MemoryModel::Cxx, StrategyKind::Auto, 60);
    for (const Outcome& outcome : run(request).outcomes) {
      const Response again = run(replay_of(request, outcome.choices));
      ASSERT_FALSE(again.divergence.diverged) << seed;
      ASSERT_EQ(results_in(again), std::set{result_in(outcome)}) << seed;
    }
  }
}

}  // namespace
}  // namespace heddle
