// setsockopt and getsockopt.
#include <netinet/tcp.h>

#include "base/text.h"
#include "kernel/process_id.h"
#include "kernel/simulated/calls.h"
#include "kernel/simulated/inherited.h"
#include "kernel/simulated/socket.h"
#include "kernel/simulated/table.h"

namespace heddle::rt::simulated {
namespace {

enum class ValueKind : uint8_t { Flag, Number, BufferSize };

struct KnownOption {
  int level;
  int name;
  ValueKind kind;
  int by_default = 0;
};

// Most make no difference on loopback, and are only remembered.
constexpr KnownOption kKnownOptions[] = {
    {SOL_SOCKET, SO_REUSEADDR, ValueKind::Flag},
    {SOL_SOCKET, SO_REUSEPORT, ValueKind::Flag},
    {SOL_SOCKET, SO_KEEPALIVE, ValueKind::Flag},
    {SOL_SOCKET, SO_BROADCAST, ValueKind::Flag},
    {SOL_SOCKET, SO_OOBINLINE, ValueKind::Flag},
    {SOL_SOCKET, SO_DONTROUTE, ValueKind::Flag},
    {SOL_SOCKET, SO_PRIORITY, ValueKind::Number},
    {SOL_SOCKET, SO_SNDBUF, ValueKind::BufferSize, kDefaultSocketBuffer},
    {SOL_SOCKET, SO_RCVBUF, ValueKind::BufferSize, kDefaultSocketBuffer},
    {IPPROTO_TCP, TCP_NODELAY, ValueKind::Flag},
    {IPPROTO_TCP, TCP_CORK, ValueKind::Flag},
    {IPPROTO_TCP, TCP_QUICKACK, ValueKind::Flag, 1},
    {IPPROTO_TCP, TCP_KEEPIDLE, ValueKind::Number, 7200},
    {IPPROTO_TCP, TCP_KEEPINTVL, ValueKind::Number, 75},
    {IPPROTO_TCP, TCP_KEEPCNT, ValueKind::Number, 9},
    {IPPROTO_TCP, TCP_USER_TIMEOUT, ValueKind::Number},
    {IPPROTO_IP, IP_TOS, ValueKind::Number},
    {IPPROTO_IP, IP_TTL, ValueKind::Number, 64},
    {IPPROTO_IPV6, IPV6_V6ONLY, ValueKind::Flag},
};

const KnownOption& find_option(const Socket& socket, int level, int name) {
  const bool fits = level == IPPROTO_TCP    ? socket.type == SOCK_STREAM
                    : level == IPPROTO_IPV6 ? socket.family == AF_INET6
                                            : true;
  for (const KnownOption& option : kKnownOptions) {
    if (fits && option.level == level && option.name == name) return option;
  }
  cannot_simulate(Text() << "with option " << name << " of level " << level);
}

template <class T>
long take_value(T& value, const void* given, socklen_t size) {
  if (size < sizeof value) return -EINVAL;
  if (given == nullptr) return -EFAULT;
  std::memcpy(&value, given, sizeof value);
  return 0;
}

long set_option(int descriptor, int level, int name, const void* given, socklen_t size) {
  return with_kind<Socket>(descriptor, -ENOTSOCK, [&](Socket& socket) -> long {
    if (socket.family == AF_UNIX && level != SOL_SOCKET) return -EOPNOTSUPP;
    socket.object->change();
    SocketOptions& options = socket.options;
    if (level == SOL_SOCKET && name == SO_LINGER) return take_value(options.lingering, given, size);
    if (level == SOL_SOCKET && (name == SO_RCVTIMEO || name == SO_SNDTIMEO)) {
      timeval time{};
      if (const long error = take_value(time, given, size)) return error;
      if (time.tv_usec < 0 || time.tv_usec >= 1'000'000) return -EDOM;
      (name == SO_RCVTIMEO ? options.receive_time_out : options.send_time_out) = time;
      return 0;
    }
    const ValueKind kind = find_option(socket, level, name).kind;
    int value = 0;
    if (const long error = take_value(value, given, size)) return error;
    if (kind == ValueKind::Flag) value = static_cast<int>(value != 0);
    if (kind == ValueKind::BufferSize)
      value = 2 * std::clamp(value, name == SO_SNDBUF ? 2304 : 1152, kDefaultSocketBuffer);
    options.numbers.remove_if(
        [&](const SocketOption& option) { return option.level == level && option.name == name; });
    options.numbers.add({level, name, value});
    return 0;
  });
}

long get_option(int descriptor, int level, int name, void* to, socklen_t* size) {
  const auto give = [&](const auto& value) -> long {
    *size = std::min<size_t>(*size, sizeof value);
    std::memcpy(to, &value, *size);
    return 0;
  };
  return with_kind<Socket>(descriptor, -ENOTSOCK, [&](Socket& socket) -> long {
    if (socket.family == AF_UNIX && level != SOL_SOCKET) return -EOPNOTSUPP;
    socket.look();
    switch (level == SOL_SOCKET ? name : -1) {
      case SO_TYPE: return give(socket.type);
      case SO_DOMAIN: return give(socket.family);
      case SO_PROTOCOL:
        return give(socket.family == AF_UNIX ? 0 : socket.type == SOCK_STREAM ? +IPPROTO_TCP : +IPPROTO_UDP);
      case SO_ACCEPTCONN: return give(static_cast<int>(socket.is_listening));
      case SO_LINGER: return give(socket.options.lingering);
      case SO_RCVTIMEO: return give(socket.options.receive_time_out);
      case SO_SNDTIMEO: return give(socket.options.send_time_out);
      case SO_PEERCRED:
        return give(ucred{static_cast<pid_t>(process_id()), real_process().user, real_process().group});
      case SO_ERROR:
        if (socket.error != 0) socket.object->change();
        return give(std::exchange(socket.error, 0));
      default: return give(socket.options.number(level, name, find_option(socket, level, name).by_default));
    }
  });
}

}  // namespace

Calls socket_option_calls() {
  static constexpr Call kCalls[] = {
      call<set_option>(SYS_setsockopt, kOnDescriptor),
      call<get_option>(SYS_getsockopt, kOnDescriptor),
  };
  return kCalls;
}

}  // namespace heddle::rt::simulated
