#include "kernel/simulated/socket.h"

#include <unistd.h>

#include "kernel/confinement.h"
#include "kernel/simulated/calls.h"
#include "kernel/simulated/paths.h"
#include "kernel/simulated/table.h"

namespace heddle::rt::simulated {
namespace {

constexpr uint16_t kFirstEphemeralPort = 32'768;
constexpr uint16_t kEphemeralPorts = 28'232;

uintptr_t key_of_address(const Address& address) { return key_of(mix(mix(6, address.port), address.name)); }

bool is_path(const Address& address) { return !address.name.empty() && !address.name.starts_with('\0'); }

long check_kind(int family, int type, int protocol) {
  const int kind = type & ~(SOCK_CLOEXEC | SOCK_NONBLOCK);
  const int usual = family == AF_UNIX ? 0 : kind == SOCK_STREAM ? IPPROTO_TCP : IPPROTO_UDP;
  if (kind > 0xf) return -EINVAL;
  if ((family != AF_UNIX && family != AF_INET && family != AF_INET6) ||
      (kind != SOCK_STREAM && kind != SOCK_DGRAM) || (protocol != 0 && protocol != usual))
    cannot_simulate("other than Unix, TCP and UDP");
  return 0;
}

Socket& make_socket(int family, int type) {
  return (type & 0xf) == SOCK_STREAM ? make_stream_socket(family, type) : make_datagram_socket(family, type);
}

long open_socket(int family, int type, int protocol) {
  const long error = check_kind(family, type, protocol);
  return error != 0 ? error : new_descriptor(make_socket(family, type), type);
}

long open_pair(int family, int type, int protocol, int* descriptors) {
  if (const long error = check_kind(family, type, protocol)) return error;
  if (family != AF_UNIX) return -EOPNOTSUPP;
  Socket& first = make_socket(family, type);
  Socket& second = make_socket(family, type);
  first.pair_with(second);
  first.name = second.name = "socket pair";
  return new_descriptors(first, second, type, descriptors);
}

long with_socket(int descriptor, auto action) { return with_kind<Socket>(descriptor, -ENOTSOCK, action); }

template <auto kAction>
long with_address(int descriptor, const void* given, socklen_t size) {
  return with_socket(descriptor, [&](Socket& socket) {
    Address address;
    const long error = read_address(socket.family, given, size, address);
    return error != 0 ? error : (socket.*kAction)(address);
  });
}

long accept_connection(int descriptor, void* address, socklen_t* size, int flags) {
  return with_socket(descriptor, [&](Socket& socket) -> long {
    if ((flags & ~(SOCK_CLOEXEC | SOCK_NONBLOCK)) != 0) return -EINVAL;
    Socket* accepted = nullptr;
    if (const long error = socket.accept(accepted)) return error;
    accepted->flags |= flags & SOCK_NONBLOCK;
    write_address(accepted->family, accepted->remote, address, size);
    return new_descriptor(*accepted, flags);
  });
}

template <bool kOfPeer>
long get_address(int descriptor, void* address, socklen_t* size) {
  return with_socket(descriptor, [&](Socket& socket) -> long {
    socket.look();
    if (kOfPeer && !socket.has_peer()) return -ENOTCONN;
    write_address(socket.family, kOfPeer ? socket.remote : socket.local, address, size);
    return 0;
  });
}

}  // namespace

void Socket::describe(struct stat& status) {
  OpenFile::describe(status);
  status.st_mode = S_IFSOCK | 0777;
}

Time Socket::deadline_for(timeval time_out) {
  if (time_out.tv_sec == 0 && time_out.tv_usec == 0) return kNever;
  return deadline_after(timespec{time_out.tv_sec, time_out.tv_usec * 1000});
}

bool Socket::covers(const Address& address) const {
  if (local.port != address.port || local.name != address.name) return false;
  if (!local.is_wildcard()) return local.host == address.host;
  return local.is_version_4() == address.is_version_4() ||
         (family == AF_INET6 && options.number(IPPROTO_IPV6, IPV6_V6ONLY) == 0);
}

// `local` has the address that is wanted.
bool Socket::is_in_use(const Address& address) const {
  touch(Touch::Read, key_of_address(address));
  return std::ranges::any_of(state().bound_sockets, [&](const Socket* other) {
    if (other == this || other->type != type || (!other->covers(address) && !covers(other->local)))
      return false;
    const auto both_have = [&](int option) {
      return family != AF_UNIX && options.number(SOL_SOCKET, option) != 0 &&
             other->options.number(SOL_SOCKET, option) != 0;
    };
    if (both_have(SO_REUSEPORT)) cannot_simulate("to a port that is shared");
    return !both_have(SO_REUSEADDR) || other->is_listening;
  });
}

long Socket::bind_to_path(const Address& address) {
  const Place place = find_place(AT_FDCWD, address.name.data());
  if (place.error != 0) return place.error;
  if (place.node != nullptr) return -EADDRINUSE;
  if (const long failure = check_changeable(place)) return failure;
  if (local.is_set()) return -EINVAL;
  create_node(place, S_IFSOCK | 0777).socket = this;
  local = address;
  return 0;
}

long Socket::bind(Address address) {
  if (family == AF_UNIX && !address.is_set()) cannot_simulate("without a name");
  object->change();
  if (is_path(address)) {
    if (const long failure = bind_to_path(address)) return failure;
  } else if (local.is_set()) {
    return -EINVAL;
  } else if (address.is_set()) {
    const Address unbound = std::exchange(local, address);
    if (is_in_use(address)) return local = unbound, -EADDRINUSE;
  } else {
    const auto has_port = [&](const Socket* other) { return other->local.port == address.port; };
    for (uint64_t at = new_key() / 8;
         address.port == 0 || std::ranges::any_of(state().bound_sockets, has_port); ++at)
      address.port = kFirstEphemeralPort + at % kEphemeralPorts;
    local = address;
  }
  touch(Touch::Write, key_of_address(local));
  name = name_of(local);
  state().bound_sockets.add(this);
  return 0;
}

long Socket::bind_for(const Address& target) {
  if (family == AF_UNIX) return 0;
  if (family == AF_INET6 && target.is_version_4() && options.number(IPPROTO_IPV6, IPV6_V6ONLY) != 0)
    return -ENETUNREACH;
  return local.is_set() ? 0 : bind(local);
}

void Socket::unbind() {
  if (local.is_set()) touch(Touch::Write, key_of_address(local));
  state().bound_sockets.remove_if([&](const Socket* other) { return other == this; });
}

Socket* Socket::find_receiver(const Address& target, const Address& source, long& failure) const {
  const List<Socket*>& bound = state().bound_sockets;
  if (is_path(target)) {
    const Place place = find_node(AT_FDCWD, target.name.data(), 0);
    if (failure = place.error; failure != 0) return nullptr;
    if (place.node->real != nullptr && S_ISSOCK(place.node->status.st_mode))
      cannot_simulate("to another process");
    Socket* receiver = place.node->socket;
    if (receiver == nullptr) return nullptr;
    touch(Touch::Read, key_of_address(receiver->local));
    if (std::ranges::count(bound, receiver) == 0) return nullptr;
    if (receiver->type != type) failure = -EPROTOTYPE;
    return failure == 0 ? receiver : nullptr;
  }
  touch(Touch::Read, key_of_address(target));
  Socket* best = nullptr;
  for (Socket* other : bound) {
    if (other->type != type || !other->covers(target)) continue;
    other->look();
    const bool wants_another = type == SOCK_DGRAM && family != AF_UNIX && other->has_peer() &&
                               (other->remote.port != source.port || other->remote.host != source.host);
    if (wants_another || (type == SOCK_STREAM && !other->is_listening && best != nullptr)) continue;
    if (best == nullptr || best->local.is_wildcard() || other->is_listening > best->is_listening)
      best = other;
  }
  // A generated test is refused in any case, so that its verdict does not depend on the machine.
  if (best == nullptr && (is_confined() || family == AF_UNIX || is_served_outside(type, target.port)))
    cannot_simulate("to another process");
  return best;
}

Calls socket_calls() {
  static constexpr Call kCalls[] = {
      call<open_socket>(SYS_socket),
      call<open_pair>(SYS_socketpair),
      call<with_address<&Socket::bind>>(SYS_bind, kOnDescriptor),
      call<with_address<&Socket::connect>>(SYS_connect, kWaitsOnDescriptor),
      call<[](int descriptor, int backlog) {
        return with_socket(descriptor, [&](Socket& socket) { return socket.listen(backlog); });
      }>(SYS_listen, kOnDescriptor),
      call<accept_connection>(SYS_accept4, kWaitsOnDescriptor),
      call<[](int descriptor, void* address, socklen_t* size) {
        return accept_connection(descriptor, address, size, 0);
      }>(SYS_accept, kWaitsOnDescriptor),
      call<[](int descriptor, unsigned how) {
        return with_socket(descriptor, [&](Socket& socket) {
          return how > SHUT_RDWR ? -EINVAL : socket.shut_down(how != SHUT_WR, how != SHUT_RD);
        });
      }>(SYS_shutdown, kOnDescriptor),
      call<get_address<false>>(SYS_getsockname, kOnDescriptor),
      call<get_address<true>>(SYS_getpeername, kOnDescriptor),
  };
  return kCalls;
}

}  // namespace heddle::rt::simulated
