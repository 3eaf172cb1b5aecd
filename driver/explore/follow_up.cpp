#include "explore/follow_up.h"

#include <atomic>

#include "support/interrupt.h"

namespace heddle {
namespace {

constexpr double kShrinkingOvertimeSeconds = 1;
constexpr double kConfirmingOvertimeSeconds = 4;
constexpr double kConfirmingSecondsAfterInterrupt = 3;

std::atomic<const FollowUp*> innermost_follow_up;

}  // namespace

FollowUp::FollowUp(Budget& budget, Stage stage)
    : budget_(budget), stage_(stage), outer_(innermost_follow_up.exchange(this)) {
  budget.begin_follow_up();
}

FollowUp::~FollowUp() {
  budget_.end_follow_up();
  innermost_follow_up = outer_;
}

bool FollowUp::has_ended() const {
  if (stage_ == Stage::Shrinking) return interrupted() || budget_.overtime() > kShrinkingOvertimeSeconds;
  return seconds_since_interrupt() > kConfirmingSecondsAfterInterrupt ||
         budget_.overtime() > kConfirmingOvertimeSeconds;
}

bool must_stop() {
  const FollowUp* innermost = innermost_follow_up;
  return innermost != nullptr ? innermost->has_ended() : interrupted();
}

bool follow_up(Budget& budget, Stage stage, const std::function<void()>& work) {
  const FollowUp scope(budget, stage);
  try {
    work();
  } catch (const Stopped&) {
    return false;
  }
  return true;
}

}  // namespace heddle
