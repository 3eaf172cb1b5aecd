// eventfd.
#include <sys/eventfd.h>

#include "kernel/simulated/blocking.h"
#include "kernel/simulated/calls.h"
#include "kernel/simulated/table.h"

namespace heddle::rt::simulated {
namespace {

class EventCounter final : public OpenFile {
 public:
  EventCounter(unsigned count, int flags)
      : OpenFile(FileKind::Other, "eventfd", make<Object>(), O_RDWR | (flags & O_NONBLOCK)),
        count_(count),
        is_semaphore_((flags & EFD_SEMAPHORE) != 0) {}

  long read(Transfer& transfer) override {
    if (transfer.size() < sizeof count_) return -EINVAL;
    if (const long error = await_transfer(*this, may_block(transfer), kNever, [&] { return count_ > 0; }))
      return error;
    object->change();
    const uint64_t taken = is_semaphore_ ? 1 : count_;
    count_ -= taken;
    announce(POLLOUT);
    transfer.give({reinterpret_cast<const char*>(&taken), sizeof taken});
    return transfer.done();
  }

  long write(Transfer& transfer) override {
    uint64_t added = 0;
    if (transfer.size() != sizeof added) return -EINVAL;
    transfer.take(reinterpret_cast<char*>(&added), sizeof added);
    if (added == UINT64_MAX) return -EINVAL;
    const auto fits = [&] { return added < UINT64_MAX - count_; };
    if (const long error = await_transfer(*this, may_block(transfer), kNever, fits)) return error;
    object->change();
    count_ += added;
    announce(POLLIN);
    return transfer.done();
  }

  uint32_t events() override { return (count_ > 0 ? POLLIN : 0) | (count_ < UINT64_MAX - 1 ? POLLOUT : 0); }

 private:
  uint64_t count_;
  bool is_semaphore_;
};

long make_event_counter(unsigned count, int flags) {
  if ((flags & ~(EFD_CLOEXEC | EFD_NONBLOCK | EFD_SEMAPHORE)) != 0) return -EINVAL;
  return new_descriptor(make<EventCounter>(count, flags), flags);
}

}  // namespace

Calls event_counter_calls() {
  static constexpr Call kCalls[] = {
      call<[](unsigned count) { return make_event_counter(count, 0); }>(SYS_eventfd),
      call<make_event_counter>(SYS_eventfd2),
  };
  return kCalls;
}

}  // namespace heddle::rt::simulated
