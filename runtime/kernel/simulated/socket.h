// What stream and datagram sockets share: their addresses, options and errors. Data arrives at once, in order
// and without loss, as on Linux's loopback.
#pragma once

#include "kernel/simulated/address.h"
#include "kernel/simulated/open_file.h"

namespace heddle::rt::simulated {

inline constexpr int kDefaultSocketBuffer = 212'992;

struct SocketOption {
  int level;
  int name;
  int value;
};

struct SocketOptions {
  List<SocketOption> numbers;  // Those that have been set.
  timeval receive_time_out{};
  timeval send_time_out{};
  linger lingering{};

  int number(int level, int name, int otherwise = 0) const {
    for (const SocketOption& option : numbers) {
      if (option.level == level && option.name == name) return option.value;
    }
    return otherwise;
  }
};

class Socket : public OpenFile {
 public:
  static constexpr FileKind kKind = FileKind::Socket;

  Socket(int family, int type, int flags)
      : OpenFile(kKind, "socket", make<Object>(), O_RDWR | (flags & O_NONBLOCK)),
        family(family),
        type(type),
        local(wildcard_address(family)) {}

  virtual long connect(const Address& address) = 0;
  virtual long listen(int /*backlog*/) { return -EOPNOTSUPP; }
  virtual long accept(Socket*& /*accepted*/) { return -EOPNOTSUPP; }
  virtual long shut_down(bool reading, bool writing) = 0;
  virtual bool has_peer() const = 0;
  // For socketpair. The other is of the same kind.
  virtual void pair_with(Socket& other) = 0;

  long seek(long /*offset*/, int /*whence*/) override { return -ESPIPE; }
  void describe(struct stat& status) override;

  // Port 0 stands for any that is free.
  long bind(Address address);
  long take_error() { return -std::exchange(error, 0); }

  const int family;
  const int type;
  Address local;
  Address remote;
  SocketOptions options;
  int error = 0;
  bool is_listening = false;

 protected:
  ~Socket() = default;

  // Before it first sends there.
  long bind_for(const Address& target);
  // Who gets what `source` sends there. Null with an error, or if nobody does.
  Socket* find_receiver(const Address& target, const Address& source, long& failure) const;
  bool is_in_use(const Address& address) const;
  void unbind();
  static Time deadline_for(timeval time_out);

 private:
  bool covers(const Address& address) const;
  long bind_to_path(const Address& address);
};

Socket& make_stream_socket(int family, int flags);
Socket& make_datagram_socket(int family, int flags);

}  // namespace heddle::rt::simulated
