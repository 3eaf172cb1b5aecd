// read and write, in all their forms.
#include "kernel/simulated/transfer.h"

#include <climits>

#include "kernel/simulated/calls.h"
#include "kernel/simulated/node.h"
#include "kernel/simulated/table.h"

namespace heddle::rt::simulated {
namespace {

enum class Direction : uint8_t { Read, Write };

struct Form {
  long offset = -1;
  bool is_vector = false;
  int flags = 0;
  msghdr* message = nullptr;  // Only sockets take one.
};

long move_bytes(Direction direction, int descriptor, const iovec* parts, size_t count, Form form) {
  return with_file(descriptor, [&](OpenFile& file) -> long {
    if (form.message != nullptr && file.kind != FileKind::Socket) return -ENOTSOCK;
    if (form.offset >= 0 && !file.has_offsets()) return -ESPIPE;
    if (!(direction == Direction::Read ? file.can_read() : file.can_write())) return -EBADF;
    if (count > IOV_MAX) return form.message != nullptr ? -EMSGSIZE : -EINVAL;
    if (count > 0 && parts == nullptr) return -EFAULT;
    for (const iovec& part : std::span(parts, count)) {
      if (part.iov_len > SSIZE_MAX) return -EINVAL;
      if (part.iov_len > 0 && address_of(part.iov_base) < kPageSize) return -EFAULT;
    }
    Transfer transfer({parts, count});
    if (form.is_vector && transfer.size() == 0) return 0;
    transfer.offset = form.offset;
    transfer.flags = form.flags;
    transfer.message = form.message;
    return direction == Direction::Read ? file.read(transfer) : file.write(transfer);
  });
}

template <Direction kDirection>
long plain(int descriptor, void* bytes, size_t size) {
  const iovec part{bytes, size};
  return move_bytes(kDirection, descriptor, &part, 1, {});
}

template <Direction kDirection>
long scattered(int descriptor, const iovec* parts, int count) {
  return move_bytes(kDirection, descriptor, parts, count, {.is_vector = true});
}

template <Direction kDirection>
long scattered_at(int descriptor, const iovec* parts, int count, long offset) {
  return offset < 0 ? -EINVAL : move_bytes(kDirection, descriptor, parts, count, {.offset = offset});
}

template <Direction kDirection>
long plain_at(int descriptor, void* bytes, size_t size, long offset) {
  const iovec part{bytes, size};
  return scattered_at<kDirection>(descriptor, &part, 1, offset);
}

template <Direction kDirection>
long with_options(int descriptor, const iovec* parts, int count, long offset, long /*high*/, int options) {
  if (options != 0) cannot_simulate("with flags");
  return offset < -1 ? -EINVAL : move_bytes(kDirection, descriptor, parts, count, {.offset = offset});
}

template <Direction kDirection>
long as_message(int descriptor, msghdr* message, int flags) {
  constexpr int kKnown = MSG_PEEK | MSG_DONTWAIT | MSG_WAITALL | MSG_NOSIGNAL | MSG_MORE | MSG_EOR |
                         MSG_CMSG_CLOEXEC | MSG_CONFIRM | MSG_TRUNC;
  if (message == nullptr) return -EFAULT;
  if ((flags & ~kKnown) != 0) cannot_simulate("with a rare flag");
  if (kDirection == Direction::Write && message->msg_controllen > 0) cannot_simulate("with control data");
  msghdr copy = *message;
  if (kDirection == Direction::Read) copy.msg_flags = 0;
  const long result =
      move_bytes(kDirection, descriptor, copy.msg_iov, copy.msg_iovlen, {.flags = flags, .message = &copy});
  copy.msg_controllen = 0;
  if (kDirection == Direction::Read && result >= 0) *message = copy;
  return result;
}

long send_to(int descriptor, void* bytes, size_t size, int flags, void* address, socklen_t address_size) {
  iovec part{bytes, size};
  msghdr message{address, address_size, &part, 1};
  return as_message<Direction::Write>(descriptor, &message, flags);
}

long receive_from(int descriptor, void* bytes, size_t size, int flags, void* address,
                  socklen_t* address_size) {
  iovec part{bytes, size};
  msghdr message{address, address != nullptr ? *address_size : 0, &part, 1};
  const long result = as_message<Direction::Read>(descriptor, &message, flags);
  if (result >= 0 && address != nullptr) *address_size = message.msg_namelen;
  return result;
}

template <Direction kDirection>
long as_messages(int descriptor, mmsghdr* messages, unsigned count, int flags, const timespec* time) {
  if (kDirection == Direction::Read && time != nullptr) cannot_simulate("with a time-out");
  for (unsigned done = 0; done < count; ++done) {
    const long result = as_message<kDirection>(descriptor, &messages[done].msg_hdr, flags & ~MSG_WAITFORONE);
    if (result < 0) return done > 0 ? done : result;
    messages[done].msg_len = result;
    if ((flags & MSG_WAITFORONE) != 0) flags |= MSG_DONTWAIT;
  }
  return count;
}

// sendfile and copy_file_range.
long copy_between(int source, long* source_offset, int target, long* target_offset, size_t size) {
  return with_file(source, [&](OpenFile& file) -> long {
    if (file.kind != FileKind::Regular) cannot_simulate("from what is no file");
    const long start = source_offset != nullptr ? *source_offset : file.seek(0, SEEK_CUR);
    List<char> bytes;
    size = std::min(size, file.node->size());
    long result = plain_at<Direction::Read>(source, bytes.extend(size), size, start);
    if (result > 0) {
      const iovec part{bytes.begin(), static_cast<size_t>(result)};
      result =
          move_bytes(Direction::Write, target, &part, 1, {.offset = target_offset ? *target_offset : -1});
    }
    bytes.clear();
    if (result <= 0) return result;
    source_offset != nullptr ? * source_offset += result : file.seek(start + result, SEEK_SET);
    if (target_offset != nullptr) *target_offset += result;
    return result;
  });
}

}  // namespace

size_t Transfer::give(std::string_view bytes) {
  const size_t count = std::min(bytes.size(), left());
  for_next(count, [&](char* to, size_t size) { bytes.remove_prefix(bytes.copy(to, size)); });
  return count;
}

void Transfer::take(char* to, size_t count) {
  for_next(count, [&](const char* from, size_t size) { to = std::copy_n(from, size, to); });
}

Calls transfer_calls() {
  using enum Direction;
  static constexpr Call kCalls[] = {
      call<plain<Read>>(SYS_read, kTransfers),
      call<plain<Write>>(SYS_write, kTransfers),
      call<scattered<Read>>(SYS_readv, kTransfers),
      call<scattered<Write>>(SYS_writev, kTransfers),
      call<plain_at<Read>>(SYS_pread64, kTransfers),
      call<plain_at<Write>>(SYS_pwrite64, kTransfers),
      call<scattered_at<Read>>(SYS_preadv, kTransfers),
      call<scattered_at<Write>>(SYS_pwritev, kTransfers),
      call<with_options<Read>>(SYS_preadv2, kTransfers),
      call<with_options<Write>>(SYS_pwritev2, kTransfers),
      call<as_message<Read>>(SYS_recvmsg, kTransfers),
      call<as_message<Write>>(SYS_sendmsg, kTransfers),
      call<receive_from>(SYS_recvfrom, kTransfers),
      call<send_to>(SYS_sendto, kTransfers),
      call<as_messages<Read>>(SYS_recvmmsg, kWaitsOnDescriptor),
      call<as_messages<Write>>(SYS_sendmmsg, kWaitsOnDescriptor),
      call<[](int target, int source, long* offset, size_t size) {
        return copy_between(source, offset, target, nullptr, size);
      }>(SYS_sendfile, kTransfers),
      call<copy_between>(SYS_copy_file_range, kTransfers),
      call<[](int descriptor, long offset, unsigned whence) {
        return with_file(descriptor, [&](OpenFile& file) {
          return whence > SEEK_HOLE ? -EINVAL : file.seek(offset, static_cast<int>(whence));
        });
      }>(SYS_lseek, kOnDescriptor),
  };
  return kCalls;
}

}  // namespace heddle::rt::simulated
