// `auto`: no one strategy is best, so each execution draws one.
#include "strategy/hold.h"
#include "strategy/pct.h"
#include "strategy/pos.h"
#include "strategy/random_walk.h"
#include "strategy/revisit.h"
#include "strategy/strategies.h"

namespace heddle::rt {
namespace {

class Portfolio final : public Strategy {
 public:
  explicit Portfolio(const Plan& plan)
      : random_(plan.seed),
        walk_(mix(plan.seed, 1)),
        pct_(mix(plan.seed, 2)),
        pos_(mix(plan.seed, 3)),
        hold_(plan),
        revisit_(mix(plan.seed, 5)) {}

  bool begin() override {
    Strategy* const members[] = {&hold_, &hold_, &hold_, &pct_, &pct_, &pos_, &walk_, &walk_};
    member_ = members[random_.below(std::size(members))];
    if (revisits_left_ > 0) {
      --revisits_left_;
      member_ = &revisit_;
    }
    if (member_ == &walk_) walk_.set_stride(random_.one_in(2) ? 1 : 2U << random_.below(4));
    return member_->begin();
  }

  // So the scheduler asks the member directly.
  StrategyNeeds needs() override { return member_->needs(); }

  ThreadId pick_thread(const Candidates& candidates) override { return member_->pick_thread(candidates); }
  uint32_t pick_value(ChoiceKind kind, uint32_t options) override {
    return member_->pick_value(kind, options);
  }

  // The longer a race took to show, the more it is worth.
  void end() override {
    constexpr uint64_t kMostRevisits = 1000;
    member_->end();
    ++executions_;
    if (run.new_race_step == 0) return;
    revisit_.remember(run.new_race_step);
    revisits_left_ = std::min(executions_ / 8, kMostRevisits);
  }

 private:
  Random random_;
  RandomWalk walk_;
  Pct pct_;
  Pos pos_;
  Hold hold_;
  Revisit revisit_;
  Strategy* member_ = nullptr;
  uint64_t executions_ = 0;
  uint64_t revisits_left_ = 0;
};

}  // namespace

std::unique_ptr<Strategy> make_portfolio(const Plan& plan) { return std::make_unique<Portfolio>(plan); }

}  // namespace heddle::rt
