#pragma once

#include <memory>

#include "schedule/strategy.h"

namespace heddle::rt {

inline bool is_randomised(StrategyKind kind) {
  return kind == StrategyKind::Auto || kind == StrategyKind::Random || kind == StrategyKind::Pct ||
         kind == StrategyKind::Pos;
}

// The plan outlives its strategy.
std::unique_ptr<Strategy> make_strategy(const Plan& plan);

std::unique_ptr<Strategy> make_portfolio(const Plan& plan);
std::unique_ptr<Strategy> make_bounded(const Plan& plan);
std::unique_ptr<Strategy> make_dpor(const Plan& plan);
std::unique_ptr<Strategy> make_replay(const Plan& plan);
std::unique_ptr<Strategy> make_guided(const Plan& plan);
std::unique_ptr<Strategy> make_retrace(const Plan& plan);

}  // namespace heddle::rt
