#include "kernel/simulated/address.h"

#include <sys/un.h>

#include <cerrno>
#include <charconv>

#include "base/text.h"
#include "kernel/simulated/real_tree.h"
#include "kernel/simulated/state.h"

namespace heddle::rt::simulated {
namespace {

constexpr Address::Host kAny4{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 0, 0, 0, 0};
constexpr Address::Host kLoopback4{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 127, 0, 0, 1};
constexpr Address::Host kLoopback6{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};
constexpr size_t kStartOfVersion4 = 12;

// "  0: 0100007F:1F90 00000000:0000 0A …", with the port and the state in hexadecimal.
bool lists_port(std::string_view table, int type, uint16_t port) {
  while (!table.empty()) {
    std::string_view line = table.substr(0, table.find('\n'));
    table.remove_prefix(std::min(line.size() + 1, table.size()));
    const size_t colon = line.find(':', line.find(':') + 1);
    if (colon == std::string_view::npos) continue;
    uint16_t listed = 0;
    std::from_chars(&line[colon + 1], line.end(), listed, 16);
    if (listed == port && (type != SOCK_STREAM || line.find(":0000 0A ") != std::string_view::npos))
      return true;
  }
  return false;
}

}  // namespace

bool Address::is_version_4() const {
  return std::equal(kAny4.begin(), &kAny4[kStartOfVersion4], host.begin());
}
bool Address::is_wildcard() const { return host == kAny4 || host == Host{}; }
bool Address::is_loopback() const {
  return is_version_4() ? host[kStartOfVersion4] == 127 : host == kLoopback6;
}
Address Address::as_target() const { return is_wildcard() ? Address{as_source().host, port} : *this; }
Address Address::as_source() const { return {is_version_4() ? kLoopback4 : kLoopback6}; }

Address wildcard_address(int family) { return {family == AF_INET ? kAny4 : Address::Host{}}; }

long read_address(int family, const void* given, socklen_t size, Address& address) {
  if (given == nullptr) return -EFAULT;
  if (size < sizeof(sa_family_t) || size > sizeof(sockaddr_storage)) return -EINVAL;
  if (static_cast<const sockaddr*>(given)->sa_family != family)
    cannot_simulate("with an address of another family");
  address = wildcard_address(family);
  if (family == AF_UNIX) {
    if (size > sizeof(sockaddr_un)) return -EINVAL;
    const std::string_view name(static_cast<const sockaddr_un*>(given)->sun_path, size - sizeof(sa_family_t));
    address.name = keep(name.starts_with('\0') ? name : name.substr(0, name.find('\0')));
    return 0;
  }
  if (size < (family == AF_INET ? sizeof(sockaddr_in) : offsetof(sockaddr_in6, sin6_scope_id)))
    return -EINVAL;
  address.port = ntohs(static_cast<const sockaddr_in*>(given)->sin_port);
  if (family == AF_INET)
    std::memcpy(&address.host[kStartOfVersion4], &static_cast<const sockaddr_in*>(given)->sin_addr, 4);
  if (family == AF_INET6)
    std::memcpy(address.host.data(), &static_cast<const sockaddr_in6*>(given)->sin6_addr, 16);
  if (!address.is_wildcard() && !address.is_loopback())
    cannot_simulate("with an address that is not loopback");
  return 0;
}

void write_address(int family, const Address& address, void* to, socklen_t* size) {
  if (to == nullptr || size == nullptr) return;
  union {
    sockaddr_storage any;
    sockaddr_un local;
    sockaddr_in version_4;
    sockaddr_in6 version_6;
  } whole{{static_cast<sa_family_t>(family)}};
  size_t length = family == AF_INET ? sizeof whole.version_4 : sizeof whole.version_6;
  if (family == AF_UNIX) {
    const bool is_path = !address.name.empty() && !address.name.starts_with('\0');
    length = sizeof(sa_family_t) + address.name.copy(whole.local.sun_path, sizeof whole.local.sun_path) +
             (is_path ? 1 : 0);
  } else {
    whole.version_4.sin_port = htons(address.port);
    if (family == AF_INET) std::memcpy(&whole.version_4.sin_addr, &address.host[kStartOfVersion4], 4);
    if (family == AF_INET6) std::memcpy(&whole.version_6.sin6_addr, address.host.data(), 16);
  }
  std::memcpy(to, &whole, std::min<size_t>(length, std::exchange(*size, length)));
}

std::string_view name_of(const Address& address) {
  if (address.name.starts_with('\0')) return keep(Text() << "@" << address.name.substr(1));
  return address.name.empty() ? keep(Text() << "port " << address.port) : address.name;
}

bool is_served_outside(int type, uint16_t port) {
  RealFile& folder = real_root().child("proc").child("self").child("net");
  RealFile& version_4 = folder.child(type == SOCK_STREAM ? "tcp" : "udp");
  RealFile& version_6 = folder.child(type == SOCK_STREAM ? "tcp6" : "udp6");
  return version_4.error() != 0 || lists_port(version_4.content(), type, port) ||
         (version_6.error() == 0 && lists_port(version_6.content(), type, port));
}

}  // namespace heddle::rt::simulated
