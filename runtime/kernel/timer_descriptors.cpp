#include "kernel/timer_descriptors.h"

#include <poll.h>
#include <sys/timerfd.h>

#include <algorithm>
#include <cerrno>

#include "kernel/trap.h"

namespace heddle::rt {
namespace {

struct TimerDescriptor {
  long descriptor;
  clockid_t clock;
  Time deadline;
  Time interval;
};

// Only an execution that has its process to itself gets here, so there is nothing to restore.
std::array<TimerDescriptor, 256> timer_table;
size_t timer_count;

std::span<TimerDescriptor> open_timers() { return {timer_table.data(), timer_count}; }

TimerDescriptor* find_timer(long descriptor) {
  const auto timer =
      std::ranges::find(open_timers(), static_cast<int>(descriptor), &TimerDescriptor::descriptor);
  return timer == open_timers().end() ? nullptr : &*timer;
}

long create_timer(clockid_t clock, long flags) {
  if (timer_count == timer_table.size()) refuse("more than 256 timer descriptors");
  const long descriptor = kernel(SYS_eventfd2, 0, flags);
  if (descriptor >= 0) timer_table[timer_count++] = {descriptor, clock, kNever, 0};
  return descriptor;
}

void describe_timer(const TimerDescriptor& timer, itimerspec* setting) {
  const auto duration = [](Time time) { return timespec{time / kSecond, time % kSecond}; };
  if (setting == nullptr) return;
  *setting = {duration(timer.interval), duration(timer.deadline == kNever ? 0 : timer.deadline - now())};
}

void set_timer(TimerDescriptor& timer, long flags, const itimerspec& setting) {
  pollfd request{static_cast<int>(timer.descriptor), POLLIN, 0};
  uint64_t expirations = 0;
  if (kernel(SYS_poll, &request, 1, 0) > 0)
    kernel(SYS_read, timer.descriptor, &expirations, sizeof expirations);

  const timespec& first = setting.it_value;
  timer.deadline = (flags & TFD_TIMER_ABSTIME) != 0 ? deadline_at(first, timer.clock) : deadline_after(first);
  if (first.tv_sec == 0 && first.tv_nsec == 0) timer.deadline = kNever;
  timer.interval = setting.it_interval.tv_sec * kSecond + setting.it_interval.tv_nsec;
}

}  // namespace

std::optional<long> manage_timer_descriptors(long number, const SystemArguments& arguments) {
  if (number == SYS_timerfd_create) return create_timer(static_cast<clockid_t>(arguments[0]), arguments[1]);
  if (number != SYS_timerfd_settime && number != SYS_timerfd_gettime) return std::nullopt;
  TimerDescriptor* timer = find_timer(arguments[0]);
  if (timer == nullptr) return -EINVAL;
  fire_timer_descriptors();
  describe_timer(*timer, pointer_to<itimerspec>(arguments[number == SYS_timerfd_settime ? 3 : 1]));
  if (number == SYS_timerfd_settime) set_timer(*timer, arguments[1], *pointer_to<itimerspec>(arguments[2]));
  return 0;
}

void forget_timer_descriptor(long descriptor) {
  if (TimerDescriptor* timer = find_timer(descriptor)) *timer = timer_table[--timer_count];
}

Time fire_timer_descriptors() {
  Time next = kNever;
  for (TimerDescriptor& timer : open_timers()) {
    if (timer.deadline <= now()) {
      const Time expirations = timer.interval == 0 ? 1 : 1 + (now() - timer.deadline) / timer.interval;
      kernel(SYS_write, timer.descriptor, &expirations, sizeof expirations);
      timer.deadline = timer.interval == 0 ? kNever : timer.deadline + expirations * timer.interval;
    }
    next = std::min(next, timer.deadline);
  }
  return next;
}

}  // namespace heddle::rt
