// `auto`: no one strategy is best, so each execution draws one.
#include "strategy/hold.h"
#include "strategy/pct.h"
#include "strategy/pos.h"
#include "strategy/random_walk.h"

namespace heddle::rt {
namespace {

class Portfolio final : public Strategy {
 public:
  explicit Portfolio(const Plan& plan)
      : random_(plan.seed),
        walk_(mix(plan.seed, 1)),
        pct_(mix(plan.seed, 2)),
        pos_(mix(plan.seed, 3)),
        hold_(plan) {}

  bool begin() override {
    Strategy* const members[] = {&hold_, &hold_, &hold_, &pct_, &pct_, &pos_, &walk_, &walk_};
    member_ = members[random_.below(std::size(members))];
    if (member_ == &walk_) walk_.set_stride(1U << random_.below(5));
    // The scheduler asks the member directly.
    settings.strategy = member_;
    return member_->begin();
  }

  ThreadId pick_thread(const Candidates& candidates) override { return member_->pick_thread(candidates); }
  uint32_t pick_value(ChoiceKind kind, uint32_t options) override {
    return member_->pick_value(kind, options);
  }
  void end() override { member_->end(); }

 private:
  Random random_;
  RandomWalk walk_;
  Pct pct_;
  Pos pos_;
  Hold hold_;
  Strategy* member_ = nullptr;
};

}  // namespace

std::unique_ptr<Strategy> make_portfolio(const Plan& plan) { return std::make_unique<Portfolio>(plan); }

}  // namespace heddle::rt
