#include "explore/budget.h"

#include <algorithm>
#include <limits>

#include "support/interrupt.h"

namespace heddle {

Budget::Budget(const SearchOptions& options)
    : seconds_(options.seconds), execution_limit_(options.executions) {
  constexpr double kDefaultSeconds = 10;
  if (!seconds_ && !execution_limit_) seconds_ = kDefaultSeconds;
}

Budget::Building::Building(Budget& budget) : budget_(budget) {
  if (budget_.builders_ == 0) budget_.building_since_ = budget_.clock();
  ++budget_.builders_;
}

Budget::Building::~Building() {
  if (--budget_.builders_ == 0) budget_.build_seconds_ += budget_.clock() - budget_.building_since_;
}

bool Budget::out_of_time() const { return interrupted() || seconds_left() <= 0; }

double Budget::seconds_left() const {
  return seconds_ ? *seconds_ - stats().search_seconds : std::numeric_limits<double>::infinity();
}

uint64_t Budget::executions_left() const {
  return execution_limit_ ? *execution_limit_ - std::min(*execution_limit_, executions_.load()) : UINT64_MAX;
}

double Budget::fraction_spent() const {
  const double of_time = seconds_ ? stats().search_seconds / *seconds_ : 0;
  const double of_count =
      execution_limit_ ? static_cast<double>(executions_) / static_cast<double>(*execution_limit_) : 0;
  return std::min(1.0, std::max(of_time, of_count));
}

void Budget::begin_follow_up() {
  if (seconds_left() < 0 && !followed_up_late_.exchange(true)) late_start_ = -seconds_left();
}

void Budget::end_follow_up() {
  if (seconds_left() < 0) followed_up_late_ = true;
}

void Budget::count_executions(uint64_t executions, uint64_t steps, uint64_t forgot_stores) {
  forgot_stores_ += forgot_stores;
  executions_ += executions;
  steps_ += steps;
}

Stats Budget::stats() const {
  const double now = clock();
  const double building = build_seconds_ + (builders_ > 0 ? now - building_since_ : 0);
  return {tests_, executions_, steps_, forgot_stores_, building, now - building};
}

double Budget::clock() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

}  // namespace heddle
