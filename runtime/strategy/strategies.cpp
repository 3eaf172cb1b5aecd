#include "strategy/strategies.h"

#include "strategy/pct.h"
#include "strategy/pos.h"
#include "strategy/random_walk.h"

namespace heddle::rt {

std::unique_ptr<Strategy> make_strategy(const Plan& plan) {
  switch (plan.strategy) {
    case StrategyKind::Auto: return make_portfolio(plan);
    case StrategyKind::Random: return std::make_unique<RandomWalk>(plan.seed);
    case StrategyKind::Pct: return std::make_unique<Pct>(plan.seed);
    case StrategyKind::Pos: return std::make_unique<Pos>(plan.seed);
    case StrategyKind::Bounded: return make_bounded(plan);
    case StrategyKind::Dpor: return make_dpor(plan);
    case StrategyKind::Replay: return make_replay(plan);
    case StrategyKind::Guided: return make_guided(plan);
    case StrategyKind::Retrace: return make_retrace(plan);
  }
  fatal("unknown strategy");
}

}  // namespace heddle::rt
