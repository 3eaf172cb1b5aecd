// timerfd.
#include <sys/timerfd.h>

#include "kernel/interval_timer.h"
#include "kernel/simulated/blocking.h"
#include "kernel/simulated/calls.h"
#include "kernel/simulated/table.h"

namespace heddle::rt::simulated {
namespace {

class TimerFile final : public OpenFile {
 public:
  static constexpr FileKind kKind = FileKind::Timer;

  TimerFile(clockid_t clock, int flags)
      : OpenFile(kKind, "timerfd", make<Object>(), O_RDWR | (flags & O_NONBLOCK)), timer_{clock} {}

  long read(Transfer& transfer) override {
    if (transfer.size() < sizeof(uint64_t)) return -EINVAL;
    if (const long error = await_transfer(*this, may_block(transfer), kNever, [&] { return events() != 0; }))
      return error;
    object->change();
    const uint64_t count = timer_.take_expirations();
    announce(POLLIN);  // For when it next expires.
    transfer.give({reinterpret_cast<const char*>(&count), sizeof count});
    return transfer.done();
  }

  uint32_t events() override { return timer_.deadline <= now() ? POLLIN : 0; }
  Time next_event() override { return timer_.deadline > now() ? timer_.deadline : kNever; }

  void look() override {
    object->look();
    if (timer_.deadline != kNever) touch(Touch::Read, &process.skipped_time);
  }

  long get(itimerspec* setting) {
    look();
    if (setting != nullptr) *setting = timer_.setting();
    return 0;
  }

  long set(const itimerspec& setting, bool is_absolute) {
    object->change();
    timer_.set(setting, is_absolute);
    announce(POLLIN);
    return 0;
  }

 private:
  IntervalTimer timer_;
};

long make_timer(clockid_t clock, int flags) {
  const bool is_known = clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC || clock == CLOCK_BOOTTIME;
  if (!is_known || (flags & ~(TFD_CLOEXEC | TFD_NONBLOCK)) != 0) return -EINVAL;
  return new_descriptor(make<TimerFile>(clock, flags), flags);
}

long set_timer(int descriptor, int flags, const itimerspec* given, itimerspec* old) {
  if (given == nullptr) return -EFAULT;
  const itimerspec setting = *given;
  if ((flags & ~(TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET)) != 0 || !IntervalTimer::accepts(setting))
    return -EINVAL;
  return with_kind<TimerFile>(descriptor, -EINVAL, [&](TimerFile& timer) {
    timer.get(old);
    return timer.set(setting, (flags & TFD_TIMER_ABSTIME) != 0);
  });
}

long get_timer(int descriptor, itimerspec* setting) {
  return with_kind<TimerFile>(descriptor, -EINVAL, [&](TimerFile& timer) { return timer.get(setting); });
}

}  // namespace

Calls timer_calls() {
  static constexpr Call kCalls[] = {
      call<make_timer>(SYS_timerfd_create),
      call<set_timer>(SYS_timerfd_settime, kOnDescriptor),
      call<get_timer>(SYS_timerfd_gettime, kOnDescriptor),
  };
  return kCalls;
}

}  // namespace heddle::rt::simulated
