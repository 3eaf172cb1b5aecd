#include "kernel/simulated/table.h"

#include <linux/close_range.h>
#include <sys/ioctl.h>

#include "base/text.h"
#include "kernel/simulated/calls.h"
#include "kernel/simulated/event_poll.h"
#include "kernel/simulated/file_locks.h"
#include "kernel/simulated/inherited.h"
#include "memory/races.h"
#include "world/recorder.h"

namespace heddle::rt::simulated {
namespace {

// Which number a new descriptor gets depends on all others.
constexpr uintptr_t kFreeNumbers = layout::kDescriptors - 8;

uintptr_t address_of_descriptor(int descriptor) { return layout::kDescriptors + uintptr_t{8} * descriptor; }

// As in ThreadSanitizer, a descriptor is a variable that each call reads and that closing writes. A library
// without instrumentation may order its calls by means that no hook sees.
void check_descriptor(int descriptor, bool closes) {
  if (!run.races_possible || !state().caller_is_instrumented || (self().attention & kQuiet) != 0) return;
  const uintptr_t address = address_of_descriptor(descriptor);
  if ((self().attention & kTraced) != 0) {
    settings.recorder->name(address, Text() << "descriptor " << descriptor);
    settings.recorder->add_access(closes ? EventKind::Write : EventKind::Read, address, 8, caller_site(),
                                  false);
  }
  check_range(address, 8, closes, caller_site());
}

void set_descriptor(int descriptor, OpenFile* file, bool closes_on_exec) {
  List<Descriptor>& table = state().descriptors;
  while (table.size() <= static_cast<size_t>(descriptor)) table.add({});
  touch(Touch::Write, kFreeNumbers);
  touch(Touch::Write, address_of_descriptor(descriptor));
  note_change();
  state().has_changed = true;
  if (file != nullptr) file->hold();
  OpenFile* old = std::exchange(table[descriptor], {file, closes_on_exec}).file;
  if (old == nullptr && run.races_possible) forget_range(address_of_descriptor(descriptor), 8);
  if (descriptor == 1 || descriptor == 2) {
    process.redirected_streams &= ~(1 << descriptor);
    if (file == nullptr || file->kind != FileKind::Stream) process.redirected_streams |= 1 << descriptor;
  }
  if (old == nullptr) return;
  if (old->node != nullptr) drop_locks_of_process(*old->node);
  old->drop();
}

long close_descriptor(int descriptor) {
  if (descriptor < 0 || descriptor >= descriptor_limit()) return -EBADF;
  check_descriptor(descriptor, true);
  if (look_at_descriptor(descriptor) == nullptr) return -EBADF;
  set_descriptor(descriptor, nullptr, false);
  return 0;
}

long close_descriptors(unsigned first, unsigned last, unsigned flags) {
  if (first > last || (flags & ~(CLOSE_RANGE_CLOEXEC | CLOSE_RANGE_UNSHARE)) != 0) return -EINVAL;
  for (size_t at = first; at <= last && at < state().descriptors.size(); ++at) {
    if ((flags & CLOSE_RANGE_CLOEXEC) != 0) {
      state().descriptors[at].closes_on_exec = true;
    } else if (file_at(static_cast<int>(at)) != nullptr) {
      close_descriptor(static_cast<int>(at));
    }
  }
  return 0;
}

long duplicate(int descriptor) {
  OpenFile* file = use_descriptor(descriptor);
  return file != nullptr ? new_descriptor(*file, 0) : -EBADF;
}

// Replacing a descriptor is atomic, so it races only with closing it.
long duplicate_to(int descriptor, int target, int flags) {
  if (descriptor == target || (flags & ~O_CLOEXEC) != 0) return -EINVAL;
  OpenFile* file = use_descriptor(descriptor);
  if (file == nullptr || target < 0 || target >= descriptor_limit()) return -EBADF;
  use_descriptor(target);
  set_descriptor(target, file, flags != 0);
  return target;
}

long set_flags(OpenFile& file, int changeable, int flags) {
  if ((flags & (O_ASYNC | O_DIRECT)) != 0) cannot_simulate("with O_ASYNC or O_DIRECT");
  touch(Touch::Write, file.object->key);
  file.flags = (file.flags & ~changeable) | (flags & changeable);
  return 0;
}

long control_descriptor(int descriptor, int command, long argument) {
  OpenFile* file = use_descriptor(descriptor);
  if (file == nullptr) return -EBADF;
  const auto number = static_cast<int>(argument);
  switch (command) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
      if (number < 0 || number >= descriptor_limit()) return -EINVAL;
      return new_descriptor(*file, command == F_DUPFD ? 0 : O_CLOEXEC, number);
    case F_GETFD: return state().descriptors[descriptor].closes_on_exec ? FD_CLOEXEC : 0;
    case F_SETFD: state().descriptors[descriptor].closes_on_exec = (number & FD_CLOEXEC) != 0; return 0;
    case F_GETFL: touch(Touch::Read, file->object->key); return file->flags;
    default: break;
  }
  if ((file->flags & O_PATH) != 0) return -EBADF;
  if (command == F_SETFL) return set_flags(*file, O_APPEND | O_NONBLOCK | O_NOATIME, number);
  const Held held(*file);
  return file->control(command, argument);
}

long control_device(int descriptor, unsigned command, int* argument) {
  return with_file(descriptor, [&](OpenFile& file) -> long {
    switch (command) {
      case FIOCLEX:
      case FIONCLEX: state().descriptors[descriptor].closes_on_exec = command == FIOCLEX; return 0;
      case FIONBIO: return set_flags(file, O_NONBLOCK, *argument != 0 ? O_NONBLOCK : 0);
      case TCGETS:
      case TIOCGWINSZ:
      case TIOCGPGRP: return -ENOTTY;
      case FIONREAD: {
        file.look();
        const long count = file.readable_bytes();
        if (count >= 0) *argument = static_cast<int>(count);
        return std::min(count, 0L);
      }
      default: cannot_simulate(Text() << "with request " << command);
    }
  });
}

}  // namespace

void OpenFile::describe(struct stat& status) {
  status = {.st_ino = object->key / 8 % INT32_MAX, .st_nlink = 1, .st_mode = 0600, .st_blksize = kPageSize};
}

void OpenFile::drop() {
  if (--holders_ > 0) return;
  stop_watching(*this);
  if (node != nullptr) drop_locks_of(*this);
  close();
}

OpenFile* look_at_descriptor(int descriptor) {
  if (descriptor < 0) return nullptr;
  touch(Touch::Read, address_of_descriptor(descriptor));
  return file_at(descriptor);
}

OpenFile* use_descriptor(int descriptor) {
  if (descriptor >= 0 && descriptor < descriptor_limit()) check_descriptor(descriptor, false);
  return look_at_descriptor(descriptor);
}

long new_descriptor(OpenFile& file, int flags, int lowest) {
  const Held held(file);
  while (file_at(lowest) != nullptr) ++lowest;
  if (lowest >= descriptor_limit()) return -EMFILE;
  set_descriptor(lowest, &file, (flags & O_CLOEXEC) != 0);
  return lowest;
}

long new_descriptors(OpenFile& first, OpenFile& second, int flags, int* descriptors) {
  if (descriptors == nullptr) return -EFAULT;
  const long one = new_descriptor(first, flags);
  const long other = new_descriptor(second, flags);
  if (other < 0 && one >= 0) set_descriptor(static_cast<int>(one), nullptr, false);
  if (other < 0) return other;
  descriptors[0] = static_cast<int>(one);
  descriptors[1] = static_cast<int>(other);
  return 0;
}

Calls descriptor_calls() {
  static constexpr Call kCalls[] = {
      call<close_descriptor>(SYS_close, kOnDescriptor),
      call<close_descriptors>(SYS_close_range),
      call<duplicate>(SYS_dup, kOnDescriptor),
      call<[](int descriptor, int target) -> long {
        if (descriptor != target) return duplicate_to(descriptor, target, 0);
        return use_descriptor(descriptor) != nullptr ? target : -EBADF;
      }>(SYS_dup2, kOnDescriptor),
      call<duplicate_to>(SYS_dup3, kOnDescriptor),
      call<control_descriptor>(SYS_fcntl, kOnDescriptor),
      call<control_device>(SYS_ioctl, kOnDescriptor),
  };
  return kCalls;
}

}  // namespace heddle::rt::simulated
