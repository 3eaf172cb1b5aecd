#include <gtest/gtest.h>

#include <algorithm>

#include "analysis/candidates.h"
#include "analysis/patterns.h"
#include "analysis/solver.h"
#include "support/random.h"
#include "trace_builder.h"

namespace heddle {
namespace {

constexpr uint64_t kX = TraceBuilder::kX;
constexpr uint64_t kY = TraceBuilder::kY;
constexpr uint64_t kLock = TraceBuilder::kLock;
constexpr uint64_t kOtherLock = TraceBuilder::kOtherLock;

struct Analysed {
  explicit Analysed(const TraceBuilder& builder) : trace(builder.trace), sites(builder.sites()) {}

  size_t count(CandidateKind kind) const {
    return std::ranges::count(all_candidates(recording), kind, &Candidate::kind);
  }

  // The thread of each step, as digits; "none" if there is no order.
  std::string threads(const Goal& goal) {
    const std::optional<Reordering> order = solver.solve(goal);
    if (!order) return "none";
    std::string text;
    for (const StepIndex step : order->steps) text += std::to_string(solver.steps()[step].thread);
    return text;
  }

  Trace trace;
  SiteTable sites;
  Recording recording{trace, sites};
  OrderSolver solver{recording};
};

TEST(Prediction, AReleasedLockLetsAWriteInBetween) {
  TraceBuilder builder;
  builder.in(1, "renew").lock().read(kX).unlock().lock().read(kX).unlock();
  builder.in(2, "reset").lock().write(kX, 1).unlock();
  Analysed analysed(builder);
  const std::vector<AccessPattern> patterns = find_patterns(analysed.recording).feasible;
  ASSERT_EQ(patterns.size(), 1U);
  EXPECT_EQ(analysed.threads(patterns[0].goal()), "11122211");
  EXPECT_EQ(analysed.count(CandidateKind::Race), 0U);
}

TEST(Prediction, ALockHeldThroughoutDoesNot) {
  TraceBuilder builder;
  builder.in(1, "renew").lock().read(kX).read(kX).unlock();
  builder.in(2, "reset").lock().write(kX, 1).unlock();
  Analysed analysed(builder);
  const PatternSearch search = find_patterns(analysed.recording);
  EXPECT_EQ(search.considered, 1U);
  EXPECT_TRUE(search.feasible.empty());
  EXPECT_EQ(analysed.threads({{{1, 5}, {5, 2}}, {}}), "none");
}

TEST(Prediction, TwoCallsAreNotOneUnit) {
  TraceBuilder builder;
  for (int call = 0; call < 2; ++call) builder.in(1, "get").lock().read(kX).unlock();
  builder.in(2, "reset").lock().write(kX, 1).unlock();
  EXPECT_EQ(find_patterns(Analysed(builder).recording).considered, 0U);
}

TEST(Prediction, TwoMembersCanBeSeenHalfUpdated) {
  TraceBuilder builder;
  builder.in(1, "set").lock().write(kX, 1).write(kY, 2).unlock();
  builder.in(2, "length").lock().read(kX).unlock().lock().read(kY).unlock();
  Analysed analysed(builder);
  const std::vector<AccessPattern> patterns = find_patterns(analysed.recording).feasible;
  ASSERT_EQ(patterns.size(), 1U);
  EXPECT_EQ(analysed.threads(patterns[0].goal()), "222111122");
}

TEST(Prediction, CreationAndJoiningOrderAccesses) {
  TraceBuilder builder;
  builder.in(0, "start").write(kX, 1).add(EventKind::Create, 0, 1).write(kY, 1);
  builder.in(1, "work").write(kX, 2).read(kY);
  builder.in(0, "stop").add(EventKind::Join, 0, 1).read(kX);
  Analysed analysed(builder);
  EXPECT_EQ(analysed.count(CandidateKind::Race), 1U);  // On y only.
  EXPECT_EQ(analysed.threads({{{3, 0}}, {}}), "none");
  EXPECT_EQ(analysed.threads({{{4, 2}}, {}}), "00110");
}

TEST(Prediction, AWakeUpKeepsItsNotification) {
  TraceBuilder builder;
  builder.in(1, "take").add(EventKind::Wait, kY);
  builder.in(2, "put").write(kX, 1).add(EventKind::Notify, kY, 1);
  builder.in(1, "take").add(EventKind::Wake, kY, 2).read(kX);
  Analysed analysed(builder);
  EXPECT_EQ(analysed.count(CandidateKind::Race), 0U);
  EXPECT_EQ(analysed.threads({{{4, 1}}, {}}), "none");
}

TEST(Prediction, OppositeLockOrdersDeadlockUnlessGuarded) {
  for (const bool guarded : {false, true}) {
    TraceBuilder builder;
    for (const ThreadId thread : {1, 2}) {
      const auto [outer, inner] = thread == 1 ? std::pair(kLock, kOtherLock) : std::pair(kOtherLock, kLock);
      builder.in(thread, "move");
      if (guarded) builder.lock(kY);
      builder.lock(outer).lock(inner).unlock(inner).unlock(outer);
      if (guarded) builder.unlock(kY);
    }
    Analysed analysed(builder);
    const std::vector<Candidate> cycles = deadlock_candidates(analysed.recording);
    ASSERT_EQ(cycles.size(), guarded ? 0U : 1U);
    if (!guarded) EXPECT_EQ(analysed.threads(cycles[0].goal), "1212");
  }
}

TEST(Prediction, ReadsKeepTheirValuesWhereTheyCan) {
  TraceBuilder builder;
  builder.in(1, "check").read(kX);
  builder.in(3, "arm").write(kY, 1);
  builder.in(2, "fire").read(kY).write(kX, 1);
  Analysed analysed(builder);
  const Goal goal{{{3, 0}}, {}};
  EXPECT_EQ(analysed.threads(goal), "3221");
  EXPECT_EQ(analysed.solver.solve(goal).value_or(Reordering{{}, 1}).changed_reads, 0U);
}

TraceBuilder random_trace(Random& random) {
  TraceBuilder builder;
  for (int call = 0; call < 5; ++call) {
    builder.in(static_cast<ThreadId>(1 + random.below(3)), concat("method", call));
    for (uint64_t sections = 1 + random.below(2); sections > 0; --sections) {
      const uint64_t lock = random.chance(0.7) ? kLock : kOtherLock;
      const uint64_t address = random.chance(0.5) ? kX : kY;
      builder.lock(lock).read(address);
      if (random.chance(0.6)) builder.write(address, random.below(3));
      builder.unlock(lock);
    }
  }
  return builder;
}

void expect_executable(const std::vector<StepIndex>& order, const Goal& goal, Analysed& analysed) {
  std::map<ThreadId, StepIndex> latest;
  std::map<uint64_t, bool> taken;
  for (const StepIndex index : order) {
    const TraceStep& step = analysed.solver.steps()[index];
    ASSERT_EQ(latest.try_emplace(step.thread, kNoTraceStep).first->second, step.previous);
    latest[step.thread] = index;
    const Event& event = analysed.trace.events[step.first];
    if (takes_lock(event.kind)) ASSERT_FALSE(std::exchange(taken[event.address], true));
    if (drops_lock(event.kind)) taken[event.address] = false;
  }
  for (const auto& [from, to] : goal.orders) {
    EXPECT_LT(std::ranges::find(order, from), std::ranges::find(order, to));
    EXPECT_NE(std::ranges::find(order, to), order.end());
  }
}

TEST(Prediction, EveryOrderKeepsThreadsAndLocksAndReachesItsGoal) {
  Random random(1);
  int solved = 0;
  for (int round = 0; round < 12; ++round) {
    Analysed analysed(random_trace(random));
    for (const Candidate& candidate : spread(all_candidates(analysed.recording), 8)) {
      const std::optional<Reordering> order = analysed.solver.solve(candidate.goal);
      if (!order) continue;
      ++solved;
      expect_executable(order->steps, candidate.goal, analysed);
    }
  }
  EXPECT_GT(solved, 50);
}

}  // namespace
}  // namespace heddle
