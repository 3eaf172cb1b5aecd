// poll and select.
#include <sys/select.h>

#include "kernel/signals.h"
#include "kernel/simulated/blocking.h"
#include "kernel/simulated/calls.h"
#include "kernel/simulated/inherited.h"
#include "kernel/simulated/table.h"

namespace heddle::rt::simulated {
namespace {

// select reports a hang-up or an error only as one of the events that it was asked for.
enum class Unasked : uint8_t { Reported, Hidden };

uint32_t events_of(const pollfd& request, Unasked unasked) {
  if (request.fd < 0) return 0;
  OpenFile* file = file_at(request.fd);
  if (file == nullptr || (file->flags & O_PATH) != 0) return POLLNVAL;
  const auto asked = static_cast<uint16_t>(request.events);
  return file->events() & (unasked == Unasked::Reported ? asked | POLLERR | POLLHUP : asked);
}

Time ready_at(std::span<const pollfd> requests, Unasked unasked) {
  Time next = kNever;
  for (const pollfd& request : requests) {
    if (events_of(request, unasked) != 0) return kReady;
    if (request.fd >= 0) next = std::min(next, file_at(request.fd)->next_event());
  }
  return next;
}

// Only what is ready orders the thread.
long fill_in(std::span<pollfd> requests, Unasked unasked) {
  long count = 0;
  for (pollfd& request : requests) {
    request.revents = static_cast<short>(events_of(request, unasked));
    count += static_cast<int>(request.revents != 0);
    OpenFile* file = look_at_descriptor(request.fd);
    if (file == nullptr) continue;
    const bool has_own_conflicts = file->kind == FileKind::EventPoll || file->kind == FileKind::Timer;
    request.revents != 0 || has_own_conflicts ? file->look() : touch(Touch::Read, file->object->key);
  }
  return count;
}

long await_any(std::span<pollfd> requests, Unasked unasked, Time deadline, const SignalSet* mask) {
  const Object waiter(key_of(mix(2, self().id)));
  for (long error = 0;;) {
    if (const long count = fill_in(requests, unasked)) return count;
    if (error != 0) return 0;
    const OpenFile* only = requests.size() == 1 ? file_at(requests.front().fd) : nullptr;
    error = await(waiter, only != nullptr ? only->name : "descriptors", {.deadline = deadline, .mask = mask},
                  [&] { return ready_at(requests, unasked); });
    if (error == -EINTR) return error;
  }
}

long poll_until(pollfd* requests, unsigned count, Time deadline, const SignalSet* mask) {
  if (count > static_cast<unsigned>(descriptor_limit())) return -EINVAL;
  return await_any({requests, count}, Unasked::Reported, deadline, mask);
}

bool is_duration(const timespec* time) { return time == nullptr || (is_valid(*time) && time->tv_sec >= 0); }

// Not FD_ISSET, since a program may have larger sets.
long& word_of(fd_set* set, int descriptor) { return reinterpret_cast<long*>(set)[descriptor / 64]; }
long bit_of(int descriptor) { return static_cast<long>(uint64_t{1} << descriptor % 64); }

long select_until(int limit, const std::array<fd_set*, 3>& sets, timespec* time, const SignalSet* mask) {
  constexpr short kEvents[] = {POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR, POLLPRI};
  if (limit < 0 || !is_duration(time)) return -EINVAL;
  // Linux looks no further than its table reaches.
  limit =
      std::min<int>(limit, static_cast<int>(std::bit_ceil(std::max<size_t>(state().descriptors.size(), 64))));
  List<pollfd> requests;
  long result = 0;
  for (size_t set = 0; set < sets.size(); ++set) {
    for (int descriptor = 0; sets[set] != nullptr && descriptor < limit; ++descriptor) {
      if ((word_of(sets[set], descriptor) & bit_of(descriptor)) == 0) continue;
      requests.add({descriptor, kEvents[set], 0});
      if (look_at_descriptor(descriptor) == nullptr) result = -EBADF;
    }
  }
  const Time deadline = after_duration(time);
  if (result == 0) result = await_any(requests, Unasked::Hidden, deadline, mask);
  for (const pollfd& request : requests) {
    fd_set* set = sets[std::ranges::find(kEvents, request.events) - kEvents];
    if (result >= 0 && request.revents == 0) word_of(set, request.fd) &= ~bit_of(request.fd);
  }
  requests.clear();
  if (deadline != kNever) *time = time_until(deadline);
  return result;
}

}  // namespace

Calls poll_calls() {
  static constexpr Call kCalls[] = {
      call<[](pollfd* requests, unsigned count, int milliseconds) {
        return poll_until(requests, count, after_milliseconds(milliseconds), nullptr);
      }>(SYS_poll, kMayBeCancelled),
      call<[](pollfd* requests, unsigned count, const timespec* time, const SignalSet* mask) {
        return is_duration(time) ? poll_until(requests, count, after_duration(time), mask) : -EINVAL;
      }>(SYS_ppoll, kMayBeCancelled),
      call<[](int limit, fd_set* reads, fd_set* writes, fd_set* errors, timespec* time,
              const SignalSet* const* mask) {
        return select_until(limit, {reads, writes, errors}, time, mask != nullptr ? *mask : nullptr);
      }>(SYS_pselect6, kMayBeCancelled),
  };
  return kCalls;
}

}  // namespace heddle::rt::simulated
