#include "explore/follow_up.h"

#include <llvm/ADT/ScopeExit.h>

#include <atomic>
#include <utility>

#include "support/interrupt.h"

namespace heddle {
namespace {

constexpr double kShrinkingOvertimeSeconds = 1;
constexpr double kConfirmingOvertimeSeconds = 4;
constexpr double kConfirmingSecondsAfterInterrupt = 3;

struct RunningStage {
  const Budget& budget;
  Stage stage;

  bool has_ended() const {
    if (stage == Stage::Shrinking) return interrupted() || budget.overtime() > kShrinkingOvertimeSeconds;
    return seconds_since_interrupt() > kConfirmingSecondsAfterInterrupt ||
           budget.overtime() > kConfirmingOvertimeSeconds;
  }
};

std::atomic<const RunningStage*> stage_of_job;
thread_local const RunningStage* stage_of_task = nullptr;

const RunningStage* running_stage() {
  const RunningStage* stage = stage_of_job;
  return stage != nullptr ? stage : stage_of_task;
}

}  // namespace

bool follow_up(Budget& budget, Stage stage, const std::function<void()>& work) {
  const RunningStage running = {budget, stage};
  budget.begin_follow_up();
  const auto restore = llvm::make_scope_exit([&budget, outer = stage_of_job.exchange(&running)] {
    stage_of_job = outer;
    budget.end_follow_up();
  });
  try {
    work();
  } catch (const Stopped&) {
    return false;
  }
  return true;
}

void finish_judging(Budget& budget, const std::function<void()>& work) {
  const RunningStage running = {budget, Stage::Confirming};
  budget.begin_follow_up();
  const auto restore =
      llvm::make_scope_exit([outer = std::exchange(stage_of_task, &running)] { stage_of_task = outer; });
  work();
}

bool in_follow_up() { return running_stage() != nullptr; }

bool must_stop() {
  const RunningStage* running = running_stage();
  return running != nullptr ? running->has_ended() : interrupted();
}

}  // namespace heddle
