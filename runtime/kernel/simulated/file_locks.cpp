#include "kernel/simulated/file_locks.h"

#include <sys/file.h>
#include <unistd.h>

#include "kernel/process_id.h"
#include "kernel/simulated/blocking.h"
#include "kernel/simulated/table.h"

namespace heddle::rt::simulated {
namespace {

constexpr Range kWholeFile{0, UINTPTR_MAX};

Object& lock_order_of(Node& node) {
  if (node.lock_order == nullptr) node.lock_order = &make<Object>(key_of(mix(5, node.key)));
  return *node.lock_order;
}

bool meet(const FileLock& one, const FileLock& other) {
  return one.is_flock == other.is_flock && one.range.start < other.range.end &&
         other.range.start < one.range.end;
}

const FileLock* obstacle_to(const Node& node, const FileLock& wanted) {
  const FileLock* held = std::ranges::find_if(node.locks, [&](const FileLock& lock) {
    return lock.owner != wanted.owner && meet(lock, wanted) && (lock.is_exclusive || wanted.is_exclusive);
  });
  return held != node.locks.end() ? held : nullptr;
}

long unlock(Node& node, const FileLock& freed) {
  for (size_t at = node.locks.size(); at-- > 0;) {
    FileLock lock = node.locks[at];
    if (lock.owner != freed.owner || !meet(lock, freed)) continue;
    lock_order_of(node).change();
    node.locks.remove(&node.locks[at]);
    for (const Range rest :
         {Range{lock.range.start, freed.range.start}, Range{freed.range.end, lock.range.end}}) {
      if (rest.start < rest.end) node.locks.add(lock).range = rest;
    }
  }
  return 0;
}

long lock(const OpenFile& file, const FileLock& wanted, bool may_block) {
  Node& node = *file.node;
  Object& order = lock_order_of(node);
  for (order.look(); obstacle_to(node, wanted) != nullptr; order.look()) {
    if (!may_block) return -EAGAIN;
    const long error = await(order, file.name, {.restarts = true},
                             [&] { return obstacle_to(node, wanted) == nullptr ? kReady : kNever; });
    if (error != 0) return error;
  }
  unlock(node, wanted);
  order.change();
  node.locks.add(wanted);
  return 0;
}

long describe_obstacle(Node& node, const FileLock& wanted, struct flock& request) {
  lock_order_of(node).look();
  const FileLock* held = obstacle_to(node, wanted);
  request.l_type = F_UNLCK;
  if (held == nullptr) return 0;
  request = {static_cast<short>(held->is_exclusive ? F_WRLCK : F_RDLCK), SEEK_SET,
             static_cast<long>(held->range.start),
             static_cast<long>(held->range.end == kWholeFile.end ? 0 : held->range.size()),
             static_cast<pid_t>(held->owner == nullptr ? process_id() : -1)};
  return 0;
}

}  // namespace

long lock_whole_file(int descriptor, int operation) {
  const int kind = operation & ~LOCK_NB;
  if (kind != LOCK_SH && kind != LOCK_EX && kind != LOCK_UN) return -EINVAL;
  return with_file(descriptor, [&](OpenFile& file) -> long {
    if (file.node == nullptr) cannot_simulate("on what is no file");
    file.node->require_changeable();
    const FileLock wanted{&file, true, kind == LOCK_EX, kWholeFile};
    // A lock is converted by giving it up first.
    unlock(*file.node, wanted);
    return kind == LOCK_UN ? 0 : lock(file, wanted, kind == operation);
  });
}

long control_locks(OpenFile& file, int command, long argument) {
  const bool is_of_file = command == F_OFD_GETLK || command == F_OFD_SETLK || command == F_OFD_SETLKW;
  if (!is_of_file && command != F_GETLK && command != F_SETLK && command != F_SETLKW) cannot_simulate();
  struct flock& request = *pointer_to<struct flock>(argument);
  if (request.l_whence < SEEK_SET || request.l_whence > SEEK_END) return -EINVAL;
  long start = request.l_start + std::min(request.l_len, 0L);
  if (request.l_whence == SEEK_CUR) start += file.seek(0, SEEK_CUR);
  if (request.l_whence == SEEK_END) start += static_cast<long>(file.node->size());
  if (start < 0 || request.l_type < F_RDLCK || request.l_type > F_UNLCK || (is_of_file && request.l_pid != 0))
    return -EINVAL;
  const uintptr_t end =
      request.l_len == 0 ? kWholeFile.end : static_cast<uintptr_t>(start) + std::abs(request.l_len);
  const FileLock wanted{
      is_of_file ? &file : nullptr, false, request.l_type == F_WRLCK, {static_cast<uintptr_t>(start), end}};

  if (command == F_GETLK || command == F_OFD_GETLK)
    return request.l_type == F_UNLCK ? -EINVAL : describe_obstacle(*file.node, wanted, request);
  file.node->require_changeable();
  if (request.l_type == F_UNLCK) return unlock(*file.node, wanted);
  if (!(wanted.is_exclusive ? file.can_write() : file.can_read())) return -EBADF;
  return lock(file, wanted, command == F_SETLKW || command == F_OFD_SETLKW);
}

void drop_locks_of_process(Node& node) { unlock(node, {nullptr, false, false, kWholeFile}); }

void drop_locks_of(const OpenFile& file) {
  for (const bool is_flock : {false, true}) unlock(*file.node, {&file, is_flock, false, kWholeFile});
}

}  // namespace heddle::rt::simulated
