// The address of a socket. Only this machine's own are simulated.
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <string_view>

namespace heddle::rt::simulated {

struct Address {
  using Host = std::array<uint8_t, 16>;

  Host host{};  // One of IPv4 as IPv6 maps it.
  uint16_t port = 0;
  std::string_view name;  // Of a Unix socket. An abstract one starts with a zero.

  bool is_set() const { return port != 0 || !name.empty(); }
  bool is_version_4() const;
  bool is_wildcard() const;
  bool is_loopback() const;
  // Where a packet to this address goes, and where it is then from.
  Address as_target() const;
  Address as_source() const;
};

Address wildcard_address(int family);
// Returns 0 or -errno.
long read_address(int family, const void* given, socklen_t size, Address& address);
// As getsockname does. Either pointer may be null.
void write_address(int family, const Address& address, void* to, socklen_t* size);
// For reports.
std::string_view name_of(const Address& address);

// Whether a real process has a socket of this type on the port.
bool is_served_outside(int type, uint16_t port);

}  // namespace heddle::rt::simulated
