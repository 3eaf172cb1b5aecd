#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <map>

#include "jobs/scan/time_shares.h"
#include "project/claims.h"
#include "support/children.h"
#include "support/error.h"
#include "support/random.h"

namespace heddle {
namespace {

TEST(Claims, ACommentPromisesOrDeniesSafety) {
  const std::map<std::string, Claim> comments = {
      {"// This class is thread-safe.\n", Claim::Safe},
      {"/* Safe for concurrent\r\n * use without external synchronization. */\r\n", Claim::Safe},
      {"// It is not thread safe.\n", Claim::Unsafe},
      {"// Instances aren't thread-safe.\n", Claim::Unsafe},
      {"// Writes require external synchronization.\n", Claim::Unsafe},
      {"// Thread-safe.\nint other;\n", Claim::None},
      {"", Claim::None},
  };
  for (const auto& [comment, claim] : comments)
    EXPECT_EQ(claim_in_source(comment, "class A {\n"), claim) << comment;
  EXPECT_EQ(claim_in_source("", "class A\n  /// A thread-safe queue.\n{\n"), Claim::Safe);
  EXPECT_EQ(claim_in_source("", "class A {\n  int n ABSL_GUARDED_BY(mutex);\n"), Claim::Annotated);
}

// However much of its share each class uses.
TEST(TimeShares, EveryClassGetsATurnWithinTheBudget) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const size_t classes = 1 + random.below(50);
    const auto seconds = static_cast<double>(classes + random.below(100));
    TimeShares shares(seconds, 1);
    double used = 0;
    for (size_t waiting = classes; waiting > 0; --waiting) {
      const TimeShare share = shares.take(waiting, false);
      ASSERT_GT(share.at_least, 0);
      ASSERT_LE(share.at_least, share.at_most);
      const double spent = random.chance(0.5) ? share.at_least : share.at_most;
      shares.settle(share, spent);
      used += spent;
    }
    EXPECT_LE(used, seconds + 1e-6);
  }
}

TEST(Children, AFailureCostsOnlyItsOwnTask) {
  Children children;
  children.start(0, [] { return std::string(100'000, 'a'); });
  children.start(1, []() -> std::string { throw Error("no luck"); });
  children.start(2, [] { return std::to_string(std::raise(SIGKILL)); });
  children.start(3, [] {
    limit_child_time(0);
    return std::to_string(pause());
  });
  std::map<size_t, std::string> ends;
  while (children.running() > 0) {
    const ChildResult result = children.wait();
    ends[result.task] = result.bytes.value_or(result.failure);
  }
  EXPECT_EQ(ends[0].size(), 100'000U);
  EXPECT_EQ(ends[1], "no luck");
  EXPECT_EQ(ends[2], "its process died: Killed");
  EXPECT_EQ(ends[3], "it did not end in time");
}

}  // namespace
}  // namespace heddle
