// Properties of the whole engine, on seeded random programs.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "Inputs/instructions.h"
#include "explore/worker.h"
#include "heddle/abi/wire.h"

namespace heddle {
namespace {

constexpr uint64_t kMostExecutions = 10'000;

Request random_request(unsigned seed) {
  std::mt19937 random(seed);
  // A few kinds of instruction at a time, so that they meet.
  const unsigned first_kind = random();
  const auto random_call = [&](unsigned length) {
    ScenarioCall call;
    for (unsigned at = 0; at < length; ++at) {
      call.arguments += static_cast<char>((first_kind + random() % 4) % kInstructionCount);
      call.arguments += static_cast<char>(random() % 3 / 2);
    }
    return call;
  };
  Request request;
  const unsigned threads = 2 + random() % 2;
  for (unsigned thread = 0; thread < threads; ++thread) {
    auto& calls = request.scenario.threads.emplace_back(1, random_call(1 + random() % (5 - threads)));
    if (threads == 2 && random() % 2 == 0) calls.push_back(random_call(1));
  }
  request.scenario.suffix = {{0, {kLoad, 0, kLoad, 1}}};
  request.plan.seed = seed;
  request.plan.executions = kMostExecutions;
  request.plan.bound = UINT32_MAX;
  request.plan.disturb = false;
  request.plan.points = {kUnlockPoint};
  return request;
}

// What the linearizability judge would see: results, and which calls ended before which began.
std::string history_of(const Outcome& outcome) {
  std::string history = std::to_string(static_cast<int>(outcome.ending));
  for (const CallResult& call : outcome.calls) {
    history += " " + call.text + (call.status == CallStatus::Returned ? ":" : "?");
    for (const CallResult& other : outcome.calls) {
      if (call.status == CallStatus::Returned) history += other.end < call.begin ? '<' : '.';
    }
  }
  return history;
}

std::set<std::string> histories_of(const Response& response) {
  std::set<std::string> histories;
  for (const Outcome& outcome : response.outcomes) histories.insert(history_of(outcome));
  return histories;
}

class RandomPrograms : public testing::Test {
 protected:
  Response search(Request request, StrategyKind strategy) {
    request.plan.strategy = strategy;
    return worker_.run(request);
  }

 private:
  Worker worker_{Program{HEDDLE_INTERPRETER}, nullptr};
};

TEST_F(RandomPrograms, DporReachesExactlyTheOutcomesOfPlainEnumeration) {
  unsigned compared = 0;
  for (unsigned seed = 1; seed <= 250; ++seed) {
    const Request request = random_request(seed);
    const Response all = search(request, StrategyKind::Bounded);
    if (!all.exhaustive) continue;
    const Response reduced = search(request, StrategyKind::Dpor);
    ASSERT_TRUE(reduced.exhaustive) << seed;
    ASSERT_EQ(histories_of(reduced), histories_of(all)) << seed;
    ASSERT_LE(reduced.executions, all.executions) << seed;
    ASSERT_TRUE(all.races.empty()) << seed;
    ++compared;
  }
  EXPECT_GE(compared, 150U);
}

TEST_F(RandomPrograms, PartsAndContinuationsLoseNothing) {
  for (unsigned seed = 1; seed <= 60; ++seed) {
    Request request = random_request(seed);
    const Response whole = search(request, StrategyKind::Dpor);
    std::set<std::string> pieced;
    request.plan.executions = 7;
    request.plan.parts = 3;
    for (request.plan.part = 0; request.plan.part < request.plan.parts; ++request.plan.part) {
      for (Response piece; !piece.finished; pieced.merge(histories_of(piece))) {
        request.plan.continuation = piece.continuation;
        piece = search(request, StrategyKind::Dpor);
      }
    }
    ASSERT_EQ(pieced, histories_of(whole)) << seed;
  }
}

TEST_F(RandomPrograms, EveryOutcomeReplays) {
  for (unsigned seed = 1; seed <= 80; ++seed) {
    Request request = random_request(seed);
    request.plan.executions = 30;
    request.plan.disturb = true;
    // The random walk has a path of its own through the scheduler.
    for (const Outcome& outcome :
         search(request, seed % 2 == 0 ? StrategyKind::Auto : StrategyKind::Random).outcomes) {
      request.plan.executions = 1;
      request.plan.choices = outcome.choices;
      request.plan.trace = true;
      const Response replayed = search(request, StrategyKind::Replay);
      ASSERT_FALSE(replayed.divergence.diverged) << seed;
      ASSERT_EQ(history_of(replayed.outcomes.at(0)), history_of(outcome)) << seed;
    }
  }
}

// A search takes short cuts through the race check, and a traced execution takes none.
TEST_F(RandomPrograms, EveryRaceReplays) {
  size_t races = 0;
  for (unsigned seed = 1; seed <= 100; ++seed) {
    std::mt19937 random(seed);
    Request request;
    request.plan.seed = seed;
    request.plan.executions = 20;
    request.scenario.threads.assign(2 + random() % 2, {ScenarioCall()});
    for (auto& calls : request.scenario.threads) {
      for (int length = 0; length < 10; ++length) {
        const bool synchronises = random() % 5 == 0;
        calls[0].arguments +=
            {synchronises ? kAdd : kRace, static_cast<char>(random() % (synchronises ? 2 : 48))};
      }
    }
    const Response searched = search(request, StrategyKind::Random);
    request.plan.executions = 1;
    request.plan.trace = true;
    for (const Race& race : searched.races) {
      request.plan.choices = race.choices;
      const auto is_it = [&](const Race& again) {
        return std::minmax(again.earlier.site, again.later.site) ==
               std::minmax(race.earlier.site, race.later.site);
      };
      ASSERT_TRUE(std::ranges::any_of(search(request, StrategyKind::Replay).races, is_it)) << seed;
      ++races;
    }
  }
  EXPECT_GE(races, 500U);
}

TEST_F(RandomPrograms, RestoringWrittenPagesEqualsAFullRestoreAndAFork) {
  for (unsigned seed = 1; seed <= 10; ++seed) {
    Request request = random_request(seed);
    request.plan.executions = 10;
    request.plan.disturb = request.plan.verify_restore = request.plan.fingerprint = true;
    const Response restored = search(request, StrategyKind::Auto);
    request.plan.isolate = true;
    ASSERT_EQ(restored.executions, 10U);
    ASSERT_EQ(wire::encode(restored), wire::encode(search(request, StrategyKind::Auto))) << seed;
  }
}

}  // namespace
}  // namespace heddle
