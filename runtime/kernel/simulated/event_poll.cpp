#include "kernel/simulated/event_poll.h"

#include <sys/epoll.h>

#include "kernel/signals.h"
#include "kernel/simulated/blocking.h"
#include "kernel/simulated/calls.h"
#include "kernel/simulated/table.h"

namespace heddle::rt::simulated {
namespace {

struct Watch {
  OpenFile* file;
  int descriptor;
  epoll_event wanted;
  bool is_armed = true;      // Not after a one-shot event.
  bool is_reported = false;  // Edge-triggered: it takes a new edge to be reported again.
  uint32_t edges = 0;

  uint32_t edges_now() const {
    const bool wants_writes = (wanted.events & EPOLLOUT) != 0;
    const bool wants_reads = (wanted.events & (EPOLLIN | EPOLLRDHUP)) != 0 || !wants_writes;
    return (wants_reads ? file->read_edges : 0) + (wants_writes ? file->write_edges : 0);
  }

  uint32_t events() const {
    const uint32_t events = is_armed ? file->events() & (wanted.events | EPOLLERR | EPOLLHUP) : 0;
    return is_reported && edges == edges_now() ? 0 : events;
  }
};

class EventPoll final : public OpenFile {
 public:
  static constexpr FileKind kKind = FileKind::EventPoll;

  EventPoll() : OpenFile(kKind, "epoll", make<Object>(), O_RDWR) { state().event_polls.add(this); }

  uint32_t events() override {
    read_edges = changes_;
    for (const Watch& watch : watches) read_edges += watch.edges_now();
    return std::ranges::any_of(watches, [](const Watch& watch) { return watch.events() != 0; }) ? kReadable
                                                                                                : 0;
  }

  Time next_event() override {
    Time next = kNever;
    for (const Watch& watch : watches) {
      if (watch.is_armed) next = std::min(next, watch.file->next_event());
    }
    return next;
  }

  // Only what is ready orders the thread.
  void look() override {
    object->look();
    for (const Watch& watch : watches) {
      const bool is_seen = watch.events() != 0 || watch.file->kind == FileKind::EventPoll;
      is_seen ? watch.file->look() : touch(Touch::Read, watch.file->object->key);
    }
    if (settings.conflicts != nullptr && next_event() != kNever) touch(Touch::Read, &process.skipped_time);
  }

  long edit(int operation, int descriptor, OpenFile& file, const epoll_event* event) {
    Watch* known = std::ranges::find_if(
        watches, [&](const Watch& watch) { return watch.file == &file && watch.descriptor == descriptor; });
    object->look();
    if (operation == EPOLL_CTL_ADD && file.kind == kKind && static_cast<EventPoll&>(file).reaches(*this))
      return -ELOOP;
    if (operation == EPOLL_CTL_ADD && known != watches.end()) return -EEXIST;
    if (operation != EPOLL_CTL_ADD && known == watches.end()) return -ENOENT;
    object->change();
    ++changes_;
    if (operation == EPOLL_CTL_DEL) {
      watches.remove(known);
    } else {
      (operation == EPOLL_CTL_ADD ? *watches.extend(1) : *known) = {&file, descriptor, *event};
    }
    return 0;
  }

  long collect(std::span<epoll_event> found) {
    size_t count = 0;
    Watch* watch = watches.begin();
    for (; watch != watches.end() && count < found.size(); ++watch) {
      const uint32_t events = watch->events();
      if (events == 0) continue;
      found[count++] = {events, watch->wanted.data};
      watch->is_armed = (watch->wanted.events & EPOLLONESHOT) == 0;
      watch->is_reported = (watch->wanted.events & EPOLLET) != 0;
      watch->edges = watch->edges_now();
      if (!watch->is_armed || watch->is_reported) object->change();
    }
    // Those that found no room come first next time.
    if (watch != watches.end()) touch(Touch::Write, object->key);
    std::rotate(watches.begin(), watch, watches.end());
    return static_cast<long>(count);
  }

  List<Watch> watches;

 private:
  bool reaches(const EventPoll& other) const {
    return this == &other || std::ranges::any_of(watches, [&](const Watch& watch) {
             return watch.file->kind == kKind && static_cast<EventPoll*>(watch.file)->reaches(other);
           });
  }

  void close() override {
    watches.clear();
    state().event_polls.remove_if([&](const OpenFile* poll) { return poll == this; });
  }

  uint32_t changes_ = 0;
};

long make_event_poll(int flags) {
  return (flags & ~EPOLL_CLOEXEC) != 0 ? -EINVAL : new_descriptor(make<EventPoll>(), flags);
}

long edit_event_poll(int poll_descriptor, int operation, int descriptor, const epoll_event* event) {
  if (operation != EPOLL_CTL_DEL && event == nullptr) return -EFAULT;
  return with_file(poll_descriptor, [&](OpenFile& poll) {
    return with_file(descriptor, [&](OpenFile& file) -> long {
      if (!file.can_be_watched()) return -EPERM;
      if (&poll == &file || poll.kind != FileKind::EventPoll) return -EINVAL;
      if (operation < EPOLL_CTL_ADD || operation > EPOLL_CTL_MOD) return -EINVAL;
      return static_cast<EventPoll&>(poll).edit(operation, descriptor, file, event);
    });
  });
}

long await_events(int descriptor, epoll_event* found, int most, Time deadline, const SignalSet* mask) {
  if (most <= 0) return -EINVAL;
  return with_kind<EventPoll>(descriptor, -EINVAL, [&](EventPoll& poll) -> long {
    for (long error = 0;;) {
      poll.look();
      if (const long count = poll.collect({found, static_cast<size_t>(most)})) return count;
      if (error != 0) return 0;
      error = await(*poll.object, poll.name, {.deadline = deadline, .mask = mask},
                    [&] { return poll.events() != 0 ? kReady : poll.next_event(); });
      if (error == -EINTR) return error;
    }
  });
}

}  // namespace

void stop_watching(const OpenFile& file) {
  for (OpenFile* poll : state().event_polls) {
    List<Watch>& watches = static_cast<EventPoll*>(poll)->watches;
    const size_t before = watches.size();
    watches.remove_if([&](const Watch& watch) { return watch.file == &file; });
    if (watches.size() < before) touch(Touch::Write, poll->object->key);
  }
}

Calls event_poll_calls() {
  static constexpr Call kCalls[] = {
      call<[](int size) { return size <= 0 ? -EINVAL : make_event_poll(0); }>(SYS_epoll_create),
      call<make_event_poll>(SYS_epoll_create1),
      call<edit_event_poll>(SYS_epoll_ctl, kOnDescriptor),
      call<[](int descriptor, epoll_event* found, int most, int milliseconds) {
        return await_events(descriptor, found, most, after_milliseconds(milliseconds), nullptr);
      }>(SYS_epoll_wait, kWaitsOnDescriptor),
      call<[](int descriptor, epoll_event* found, int most, int milliseconds, const SignalSet* mask) {
        return await_events(descriptor, found, most, after_milliseconds(milliseconds), mask);
      }>(SYS_epoll_pwait, kWaitsOnDescriptor),
      call<[](int descriptor, epoll_event* found, int most, const timespec* time, const SignalSet* mask) {
        return await_events(descriptor, found, most, after_duration(time), mask);
      }>(SYS_epoll_pwait2, kWaitsOnDescriptor),
  };
  return kCalls;
}

}  // namespace heddle::rt::simulated
