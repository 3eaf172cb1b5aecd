// UDP and Unix datagram sockets. A socket is the object of all that is sent to it.
#include "kernel/simulated/blocking.h"
#include "kernel/simulated/socket.h"

namespace heddle::rt::simulated {
namespace {

constexpr size_t kLargestUdpDatagram = 65'507;
constexpr size_t kBytesBesideDatagram = 768;  // What Linux charges to the buffer for a small one.

struct Datagram {
  Address source;
  size_t size;
};

class DatagramSocket final : public Socket {
 public:
  DatagramSocket(int family, int flags) : Socket(family, SOCK_DGRAM, flags) {}

  long read(Transfer& transfer) override {
    if (transfer.size() == 0 && transfer.message == nullptr) return 0;
    const auto is_ready = [&] {
      return !datagrams_.empty() || error != 0 || (stops_reading_ && may_block(transfer));
    };
    if (const long failure =
            await_transfer(*this, may_block(transfer), deadline_for(options.receive_time_out), is_ready))
      return failure;
    object->change();
    if (error != 0 || datagrams_.empty()) return take_error();

    const Datagram datagram = datagrams_[0];
    transfer.give(received_.front(datagram.size));
    if (msghdr* message = transfer.message) {
      if (transfer.size() < datagram.size) message->msg_flags |= MSG_TRUNC;
      write_address(family, datagram.source, message->msg_name, &message->msg_namelen);
      if (!datagram.source.is_set()) message->msg_namelen = 0;
    }
    if (!transfer.has(MSG_PEEK)) {
      received_.drop(datagram.size);
      datagrams_.remove(datagrams_.begin());
      if (peer_ != nullptr) peer_->announce(POLLOUT);
    }
    return transfer.has(MSG_TRUNC) ? static_cast<long>(datagram.size) : transfer.done();
  }

  long write(Transfer& transfer) override {
    if (transfer.has(MSG_MORE)) cannot_simulate("with MSG_MORE");
    look();
    Address target = remote;
    const msghdr* message = transfer.message;
    const bool is_addressed = message != nullptr && message->msg_name != nullptr && message->msg_namelen > 0;
    if (is_addressed) {
      if (const long failure = read_address(family, message->msg_name, message->msg_namelen, target))
        return failure;
      if (!target.is_set()) return -EINVAL;
    }
    if (const long failure = bind_for(target)) return failure;
    if (!is_addressed && !is_connected_) return is_udp() ? -EDESTADDRREQ : -ENOTCONN;
    if (transfer.size() > (is_udp() ? kLargestUdpDatagram : kDefaultSocketBuffer - 32)) return -EMSGSIZE;
    if (error != 0) return object->change(), take_error();
    if (stops_writing_) return -EPIPE;
    return is_udp() ? send_over_udp(transfer, target.as_target())
                    : send_locally(transfer, is_addressed ? &target : nullptr);
  }

  long readable_bytes() override { return datagrams_.empty() ? 0 : static_cast<long>(datagrams_[0].size); }

  uint32_t events() override {
    return (!datagrams_.empty() ? kReadable : 0) | (stops_reading_ ? kReadable | POLLRDHUP : 0) |
           (peer_ == nullptr || peer_->has_room() ? kWritable : 0) | (error != 0 ? POLLERR : 0) |
           (stops_reading_ && stops_writing_ ? POLLHUP : 0);
  }

  long connect(const Address& address) override {
    object->change();
    if (is_udp()) {
      if (const long failure = bind_for(address)) return failure;
      remote = address.as_target();
      if (local.is_wildcard()) local.host = remote.as_source().host;
    } else {
      DatagramSocket* receiver = nullptr;
      if (const long failure = find_local_receiver(address, receiver)) return failure;
      if (peer_ != nullptr && peer_ != receiver) disconnect();
      peer_ = receiver;
      remote = receiver->local;
    }
    is_connected_ = true;
    return 0;
  }

  long shut_down(bool reading, bool writing) override {
    object->change();
    announce(POLLHUP);
    stops_reading_ |= reading;
    stops_writing_ |= writing;
    return is_udp() && !is_connected_ ? -ENOTCONN : 0;
  }

  bool has_peer() const override { return is_connected_; }

  void pair_with(Socket& other) override {
    peer_ = &static_cast<DatagramSocket&>(other);
    peer_->peer_ = this;
    peer_->object = object;
    is_connected_ = peer_->is_connected_ = true;
  }

 private:
  bool is_udp() const { return family != AF_UNIX; }

  bool has_room() const {
    const size_t capacity =
        is_udp() ? options.number(SOL_SOCKET, SO_RCVBUF, kDefaultSocketBuffer) : kDefaultSocketBuffer;
    return received_.size() + datagrams_.size() * kBytesBesideDatagram < capacity;
  }

  void receive(Transfer& transfer, const Address& source) {
    object->change();
    datagrams_.add({source, transfer.size()});
    transfer.take(received_.extend(transfer.size()), transfer.size());
    announce(POLLIN);
  }

  // What finds no room is lost.
  long send_over_udp(Transfer& transfer, const Address& target) {
    const Address source{local.is_wildcard() ? target.as_source().host : local.host, local.port};
    long failure = 0;
    auto* receiver = static_cast<DatagramSocket*>(find_receiver(target, source, failure));
    if (receiver != nullptr && receiver->has_room()) receiver->receive(transfer, source);
    if (receiver == nullptr && is_connected_ && target.port == remote.port && target.host == remote.host) {
      object->change();
      error = ECONNREFUSED;
      announce(POLLHUP);
    }
    return static_cast<long>(transfer.size());
  }

  bool is_welcome_at(const DatagramSocket& receiver) const {
    return receiver.peer_ == nullptr || receiver.peer_ == this;
  }

  long find_local_receiver(const Address& target, DatagramSocket*& receiver) const {
    long failure = 0;
    receiver = static_cast<DatagramSocket*>(find_receiver(target, local, failure));
    if (receiver == nullptr) return failure != 0 ? failure : -ECONNREFUSED;
    return is_welcome_at(*receiver) ? 0 : -EPERM;
  }

  long send_locally(Transfer& transfer, const Address* target) {
    DatagramSocket* receiver = peer_;
    if (const long failure = target != nullptr ? find_local_receiver(*target, receiver) : 0) return failure;
    if (const long failure =
            await_transfer(*receiver, may_block(transfer), deadline_for(options.send_time_out),
                           [&] { return receiver->has_room(); }))
      return failure;
    if (!is_welcome_at(*receiver)) return -EPERM;
    if (receiver->is_closed_) {
      object->change();
      if (receiver == peer_) disconnect();
      return -ECONNREFUSED;
    }
    if (receiver->stops_reading_) return -EPIPE;
    receiver->receive(transfer, local);
    return transfer.done();
  }

  // What the old peer has sent is dropped, and that is told.
  void disconnect() {
    if (!datagrams_.empty() && !is_closed_ && peer_ != nullptr && peer_->peer_ == this)
      peer_->error = ECONNRESET;
    peer_ = nullptr;
    is_connected_ = false;
    received_.clear();
    datagrams_.clear();
  }

  void close() override {
    object->change_without_looking();
    unbind();
    is_closed_ = true;
    disconnect();
  }

  DatagramSocket* peer_ = nullptr;  // Of a Unix socket.
  List<Datagram> datagrams_;
  ByteQueue received_;
  bool is_connected_ = false;
  bool is_closed_ = false;
  bool stops_reading_ = false;
  bool stops_writing_ = false;
};

}  // namespace

Socket& make_datagram_socket(int family, int flags) { return make<DatagramSocket>(family, flags); }

}  // namespace heddle::rt::simulated
