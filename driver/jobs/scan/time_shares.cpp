#include "jobs/scan/time_shares.h"

#include <algorithm>

namespace heddle {
namespace {

// In less, a search hardly gets beyond its probes.
constexpr double kLeastUsefulSeconds = 0.5;
constexpr double kSureFraction = 0.4;
constexpr double kMostFairShares = 2;

}  // namespace

TimeShare TimeShares::take(size_t waiting, bool is_last_round) {
  const double least = std::min(kLeastUsefulSeconds, seconds_);
  if (left_ < least / 2) return {};
  const auto others = static_cast<double>(waiting - 1);
  const double fair = std::clamp(left_ / (others + 1), least, seconds_);
  const double sure = is_last_round ? fair : std::max(least, kSureFraction * fair);
  const double most = std::clamp(left_ - (others * sure), fair, std::min(kMostFairShares * fair, seconds_));
  left_ -= most;
  return {sure, most};
}

}  // namespace heddle
