#include "classes/limit_sampling.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace heddle {
namespace {

constexpr uint32_t kHasty = 100;
constexpr uint32_t kHighLimit = 200'000;
constexpr uint16_t kThreads = 6;

// Only the first call of an order spins. That of the last thread gives up after `rounds`, and the others
// never.
struct SpinningClass {
  uint32_t rounds;
  size_t orders_with_high_limit = 0;

  Response run(const Request& request) {
    Response response;
    for (const SerialOrder& order : request.serial_orders) {
      orders_with_high_limit += request.plan.idle_limit == kHighLimit ? 1 : 0;
      const bool gives_up = order.front() == kThreads - 1 && request.plan.idle_limit > rounds;
      Outcome outcome;
      outcome.serial_order = static_cast<uint32_t>(response.outcomes.size());
      outcome.ending = gives_up ? Ending::Completed : Ending::Blocked;
      outcome.calls.resize(kThreads);
      outcome.calls[order.front()].status = gives_up ? CallStatus::Returned : CallStatus::Unfinished;
      response.outcomes.push_back(outcome);
    }
    return response;
  }

  Response run_every_order() {
    Request request;
    request.plan.idle_limit = kHighLimit;
    SerialOrder order;
    for (uint16_t thread = 0; thread < kThreads; ++thread) {
      request.scenario.threads.push_back({{thread, ""}});
      order.push_back(thread);
    }
    do {
      request.serial_orders.push_back(order);
    } while (std::ranges::next_permutation(order).found);
    return sampling_high_limit([this](const Request& made) { return run(made); }, kHasty)(request);
  }
};

TEST(LimitSampling, IsSpentOnFewOrdersIfItChangesNothing) {
  SpinningClass endless{.rounds = UINT32_MAX};
  EXPECT_EQ(endless.run_every_order().outcomes.size(), 720U);
  EXPECT_LE(endless.orders_with_high_limit, 8U + (2 * kThreads));
}

TEST(LimitSampling, IsSpentOnEveryOrderIfOneCallNeedsIt) {
  SpinningClass slow{.rounds = 5000};
  EXPECT_EQ(std::ranges::count(slow.run_every_order().outcomes, Ending::Completed, &Outcome::ending), 120);
}

}  // namespace
}  // namespace heddle
