// A timer on the virtual clock, as timerfd, timer_create and setitimer have them.
#pragma once

#include "schedule/clock.h"

namespace heddle::rt {

struct IntervalTimer {
  static bool accepts(const itimerspec& setting) {
    return is_valid(setting.it_value) && is_valid(setting.it_interval) && setting.it_value.tv_sec >= 0 &&
           setting.it_interval.tv_sec >= 0;
  }

  void set(const itimerspec& setting, bool is_absolute) {
    const timespec& first = setting.it_value;
    // Not before the start, which would read as a wait that is over.
    deadline = is_absolute ? std::max<Time>(deadline_at(first, clock), 1) : deadline_after(first);
    if (first.tv_sec == 0 && first.tv_nsec == 0) deadline = kNever;
    const Time end_of_interval = deadline_after(setting.it_interval);
    interval = end_of_interval == kNever ? 0 : end_of_interval - now();
  }

  // How often it has expired since this was last asked.
  uint64_t take_expirations() {
    if (deadline > now()) return 0;
    const Time count = interval == 0 ? 1 : 1 + (now() - deadline) / interval;
    deadline = interval == 0 ? kNever : deadline + count * interval;
    return count;
  }

  itimerspec setting() const {
    const auto duration = [](Time time) { return timespec{time / kSecond, time % kSecond}; };
    IntervalTimer next = *this;
    next.take_expirations();
    return {duration(interval), duration(next.deadline == kNever ? 0 : next.deadline - now())};
  }

  clockid_t clock = CLOCK_MONOTONIC;
  Time deadline = kNever;
  Time interval = 0;
};

}  // namespace heddle::rt
