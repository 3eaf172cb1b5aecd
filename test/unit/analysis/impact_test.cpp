#include "analysis/impact.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "analysis/patterns.h"
#include "support/random.h"
#include "trace_builder.h"

namespace heddle {
namespace {

constexpr uint64_t kShared = TraceBuilder::kX;

struct Change {
  Change(const TraceBuilder& before, const TraceBuilder& after)
      : older(before.sites()), newer(after.sites()) {
    ImpactAnalysis analysis(matching);
    analysis.learn(before.trace);
    impact = analysis.impact_of(after.trace);
  }

  SiteTable older;
  SiteTable newer;
  SiteMatching matching{older, newer};
  ImpactSet impact;
};

TraceBuilder with_writer() {
  TraceBuilder builder;
  builder.in(2, "reset").lock().write(kShared, 1).unlock().in(1, "renew");
  return builder;
}

TEST(Impact, TheSameCodeInAnotherOrderHasNone) {
  TraceBuilder after;
  after.in(1, "renew").lock().read(kShared).unlock().in(2, "reset").lock().write(kShared, 1).unlock();
  const Change change(with_writer().lock().read(kShared).unlock(), after);
  EXPECT_EQ(change.impact.accesses, 2U);
  EXPECT_TRUE(change.impact.sites.empty());
  EXPECT_TRUE(change.matching.changed_functions().empty());
}

TEST(Impact, ANewAccessAndItsCallersAreChanged) {
  const Change change(with_writer().read(kShared), with_writer().read(kShared).write(kShared, 2));
  EXPECT_EQ(change.impact.new_accesses, 1U);
  EXPECT_EQ(change.impact.altered_accesses, 0U);
  EXPECT_EQ(change.matching.changed_functions(), (std::set<std::string>{"renew", "worker"}));
}

TEST(Impact, AnAccessMovedOutOfItsLockIsAltered) {
  const Change change(with_writer().lock().read(kShared).unlock(),
                      with_writer().lock().unlock().read(kShared));
  EXPECT_EQ(change.impact.altered_accesses, 1U);
  EXPECT_TRUE(change.matching.changed_functions().contains("renew"));
}

TEST(Impact, ASplitCriticalSectionAltersWhatFollowsTheSplit) {
  const Change change(with_writer().lock().read(kShared).read(kShared).unlock(),
                      with_writer().lock().read(kShared).unlock().lock().read(kShared).unlock());
  EXPECT_EQ(change.impact.altered_accesses, 1U);
  EXPECT_TRUE(change.impact.events[7]);
}

TEST(Impact, AMemoryOrderAndALostNotificationCount) {
  const auto load = [](uint8_t order) { return with_writer().add(EventKind::AtomicLoad, kShared, 1, order); };
  EXPECT_EQ(Change(load(2), load(0)).impact.altered_accesses, 1U);
  const Change change(with_writer().add(EventKind::Notify, TraceBuilder::kY).read(kShared),
                      with_writer().read(kShared));
  EXPECT_EQ(change.impact.altered_accesses, 1U);
}

TEST(Impact, TheSelectedPatternsAreThoseOfFullPredictionWithAnImpactedAccess) {
  Random random(3);
  for (int round = 0; round < 40; ++round) {
    TraceBuilder builder;
    for (int call = 0; call < 6; ++call) {
      builder.in(static_cast<ThreadId>(1 + call % 2), concat("method", call));
      for (int access = 0; access < 3; ++access) {
        const uint64_t address = kShared + 8 * random.below(2);
        random.chance(0.5) ? builder.read(address) : builder.write(address, 1);
      }
    }
    EventFilter impacted(builder.trace.events.size());
    const uint64_t chosen = random.below(impacted.size());
    impacted[chosen] = true;
    const SiteTable sites = builder.sites();
    const Recording recording(builder.trace, sites);
    std::set<PatternSites> expected;
    for (const AccessPattern& pattern : find_patterns(recording).feasible) {
      if (std::ranges::count(pattern.goal().events(), chosen) > 0)
        expected.insert(sites_of(pattern, recording));
    }
    std::set<PatternSites> selected;
    for (const AccessPattern& pattern : find_patterns(recording, impacted).feasible)
      selected.insert(sites_of(pattern, recording));
    EXPECT_EQ(selected, expected) << round;
  }
}

}  // namespace
}  // namespace heddle
