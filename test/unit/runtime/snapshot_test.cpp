// An execution that starts from a snapshot is the one that would have been made from the start.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

#include "Inputs/instructions.h"
#include "explore/explorer.h"
#include "heddle/abi/wire.h"
#include "race_model.h"
#include "support/text.h"

namespace heddle {
namespace {

// None of them waits for ever.
std::string random_instructions(std::mt19937& random, size_t count) {
  static constexpr std::array kChoices = {kLoad, kAdd,          kLockedAdd,    kTryLockedAdd, kExclusiveAdd,
                                          kOnce, kReplaceBlock, kReplaceBlock, kCountLocally, kPrint,
                                          kRace, kRace,         kRace,         kFill,         kFill,
                                          kFill, kPoke,         kPoke};
  std::string instructions;
  for (size_t at = 0; at < count; ++at) {
    const Instruction instruction = kChoices[random() % kChoices.size()];
    const bool names_object = instruction != kRace && instruction != kFill && instruction != kPoke;
    instructions += {instruction, static_cast<char>(random() % (names_object ? 2 : 48))};
  }
  return instructions;
}

// Successive seeds share a prefix, and so a snapshot, unless their plans differ in what it depends on.
Request request_with_prefix(unsigned seed) {
  std::mt19937 of_prefix(seed / 6);
  std::mt19937 random(seed);
  Request request;
  EncodedScenario& scenario = request.scenario;
  const bool has_helper = of_prefix() % 2 == 0;
  scenario.prefix = {{0, std::string{kPoke, 0} + random_instructions(of_prefix, of_prefix() % 4)}};
  if (has_helper)
    scenario.prefix.push_back({0, std::string{kStartHelper, 0} + random_instructions(of_prefix, 3)});
  scenario.prefix.push_back({0, random_instructions(of_prefix, of_prefix() % 4)});
  if (random() % 4 == 0) scenario.prefix.push_back({0, random_instructions(random, 1)});
  for (int thread = 0; thread < 2; ++thread)
    scenario.threads.push_back({{0, random_instructions(random, 3)}});
  scenario.suffix = {{0, std::string{kJoinHelper, 0, kCompute, 1} + random_instructions(random, 3)}};
  if (random() % 4 == 0) request.serial_orders = {{0, 1}, {1, 0}};

  Plan& plan = request.plan;
  plan.strategy = std::array{StrategyKind::Auto, StrategyKind::Random, StrategyKind::Dpor}[random() % 3];
  plan.seed = seed;
  plan.executions = 20;
  plan.disturb = random() % 4 != 0;
  plan.coverage = random() % 4 != 0;
  return request;
}

// Without the counts of races: one within the set-up is counted once, and not for each execution.
std::string what_was_seen(const Response& response) {
  std::string text =
      concat(response.executions, " executions, ", response.steps, " steps, ", response.events, " events\n");
  for (const Outcome& outcome : response.outcomes) {
    text += concat(outcome.count, " from ", outcome.first_execution, ", ", outcome.steps, " steps:");
    for (const CallResult& call : outcome.calls)
      text += concat(' ', call.begin, '-', call.end, ' ', call.text);
    text += concat(' ', stable_hash(wire::encode(outcome)), '\n');
  }
  for (const Race& race : response.races) {
    text += concat("race ", race.earlier.site, ' ', race.later.site, " from ", race.first_execution, ' ',
                   stable_hash(wire::encode(race.choices)), '\n');
  }
  for (const SiteId site : response.covered) text += concat(site, ' ');
  return concat(text, stable_hash(wire::encode(response.new_points, response.finished)));
}

TEST(Snapshots, ChangeNothingButTheWork) {
  Worker worker(Program{HEDDLE_INTERPRETER}, nullptr);
  Worker from_start(Program{HEDDLE_INTERPRETER}, nullptr);
  uint64_t events = 0;
  uint64_t skipped = 0;
  size_t races = 0;
  for (unsigned seed = 1; seed <= 400; ++seed) {
    Request request = request_with_prefix(seed);
    const Response response = worker.run(request);
    request.plan.from_start = true;
    const Response in_full = from_start.run(request);
    ASSERT_EQ(in_full.skipped_events, 0U) << seed;
    ASSERT_EQ(what_was_seen(response), what_was_seen(in_full)) << seed;
    events += response.events;
    skipped += response.skipped_events;
    races += response.races.size();
  }
  EXPECT_GE(skipped, events / 4);
  EXPECT_GE(races, 100U);
}

TEST(Snapshots, LeaveEachResponseToItsRequestAlone) {
  Worker worker(Program{HEDDLE_INTERPRETER}, nullptr);
  for (unsigned seed = 1; seed <= 60; ++seed) {
    const Request request = request_with_prefix(seed);
    const Response response = worker.run(request);
    const Response fresh = Worker(Program{HEDDLE_INTERPRETER}, nullptr).run(request);
    ASSERT_EQ(what_was_seen(response), what_was_seen(fresh)) << seed;
    ASSERT_EQ(response.skipped_events, fresh.skipped_events) << seed;
  }
}

// Each thread acts, computes for long, and acts again.
Program long_program(unsigned seed) {
  std::mt19937 random(seed);
  Program program{HEDDLE_INTERPRETER};
  for (int thread = 0; thread < 3; ++thread) {
    std::string& argument = program.arguments.emplace_back(random_instructions(random, 3));
    argument += {kCompute, 30};
    argument += random_instructions(random, 3);
    for (char& byte : argument) ++byte;
  }
  return program;
}

TEST(Snapshots, DeepOnesGiveExecutionsThatReplayFromTheStart) {
  uint64_t resumptions = 0;
  for (unsigned seed = 1; seed <= 20; ++seed) {
    Worker worker(long_program(seed), nullptr);
    Request request;
    request.plan.seed = seed;
    request.plan.executions = 2;
    request.plan.resumptions = 20;
    const Response response = worker.run(request);
    resumptions += response.resumptions;
    request.plan.from_start = true;
    for (const Outcome& outcome : response.outcomes) {
      const Response replayed = worker.run(replay_of(request, outcome.choices));
      ASSERT_FALSE(replayed.divergence.diverged) << seed;
      ASSERT_EQ(replayed.outcomes.at(0).status, outcome.status) << seed;
      ASSERT_EQ(replayed.outcomes.at(0).steps, outcome.steps) << seed;
      ASSERT_EQ(replayed.outcomes.at(0).output, outcome.output) << seed;
      for (const Race& race : replayed.races) ASSERT_TRUE(has_race(response, race)) << seed;
    }
    for (const Race& race : response.races)
      ASSERT_TRUE(has_race(worker.run(replay_of(request, race.choices)), race)) << seed;
  }
  EXPECT_GE(resumptions, 100U);
}

}  // namespace
}  // namespace heddle
