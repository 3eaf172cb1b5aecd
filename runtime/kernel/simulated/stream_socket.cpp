// TCP and Unix stream sockets. The two ends of a connection are one object.
#include <csignal>

#include "kernel/signals.h"
#include "kernel/simulated/blocking.h"
#include "kernel/simulated/socket.h"
#include "schedule/choices.h"

namespace heddle::rt::simulated {
namespace {

// About what Linux lets a loopback connection grow to.
constexpr size_t kTcpCapacity = 4 * layout::kMegabyte;

enum class Phase : uint8_t { Fresh, Connected, Ended };

class StreamSocket final : public Socket {
 public:
  StreamSocket(int family, int flags) : Socket(family, SOCK_STREAM, flags) {}

  long read(Transfer& transfer) override {
    if (transfer.message != nullptr) transfer.message->msg_namelen = 0;
    if (transfer.size() == 0 && transfer.message == nullptr) return 0;
    if (transfer.has(MSG_TRUNC)) cannot_simulate("with MSG_TRUNC");
    look();
    if (phase_ == Phase::Fresh && error == 0 && !stops_reading_) return is_tcp() ? -ENOTCONN : -EINVAL;
    if (phase_ == Phase::Fresh && !is_tcp()) return -EINVAL;
    const Time deadline = deadline_for(options.receive_time_out);
    const size_t least =
        transfer.has(MSG_WAITALL) && transfer.has(MSG_PEEK) && is_tcp() && may_block(transfer)
            ? transfer.size()
            : 1;
    const auto is_ready = [&] { return received_.size() >= least || error != 0 || stops_reading_; };
    do {
      if (const long failure = await_transfer(*this, may_block(transfer), deadline, is_ready))
        return transfer.done_or(failure);
      if (received_.size() == 0) return transfer.done() > 0 || has_seen_end_ ? transfer.done() : fail_or(0);
      const size_t count = std::min(transfer.left(), received_.size());
      const size_t given =
          transfer.give(received_.front(transfer.has(MSG_WAITALL) ? count : perhaps_fewer(count)));
      if (transfer.has(MSG_PEEK)) break;
      object->change();
      if (peer_ != nullptr && (!is_tcp() || !peer_->is_writable())) peer_->announce(POLLOUT);
      received_.drop(given);
      // The rest of a short read arrives anew.
      if (given < count) announce(POLLIN);
    } while (transfer.has(MSG_WAITALL) && transfer.left() > 0);
    return transfer.done();
  }

  long write(Transfer& transfer) override {
    look();
    if (!is_tcp() && transfer.message != nullptr && transfer.message->msg_namelen > 0)
      return phase_ == Phase::Fresh ? -EOPNOTSUPP : -EISCONN;
    if (!is_tcp() && phase_ == Phase::Fresh) return -ENOTCONN;
    const Time deadline = deadline_for(options.send_time_out);
    const auto is_broken = [&] { return stops_writing_ || phase_ != Phase::Connected; };
    const auto is_ready = [&] { return is_broken() || room() > 0 || transfer.left() == 0; };
    do {
      if (const long failure = await_transfer(*this, may_block(transfer), deadline, is_ready))
        return transfer.done_or(failure);
      if (is_broken()) return transfer.done() > 0 ? transfer.done() : break_pipe(transfer);
      if (transfer.left() == 0) break;
      object->change();
      if (peer_ == nullptr || (peer_->stops_reading_ && peer_->stops_writing_)) {
        // TCP learns only from the answer that nobody is there.
        if (peer_ != nullptr) peer_->reset(ECONNRESET);
        reset(EPIPE);
        return static_cast<long>(transfer.size());
      }
      const size_t count = std::min(transfer.left(), room());
      const size_t sent = may_block(transfer) ? count : perhaps_fewer(count);
      transfer.take(peer_->received_.extend(sent), sent);
      peer_->announce(POLLIN);
      if (sent < count) return announce(POLLOUT), transfer.done();
    } while (transfer.left() > 0);
    return transfer.done();
  }

  long readable_bytes() override { return is_listening ? -EINVAL : static_cast<long>(received_.size()); }

  uint32_t events() override {
    if (is_listening && (is_tcp() || !stops_reading_)) return waiting_.empty() ? 0 : kReadable;
    const bool is_over = phase_ != Phase::Connected || (stops_reading_ && stops_writing_);
    return (received_.size() > 0 ? kReadable : 0) | (stops_reading_ ? kReadable | POLLRDHUP : 0) |
           (!is_listening && (is_writable() || (stops_writing_ && is_tcp())) ? kWritable : 0) |
           (is_over && (!is_listening || stops_writing_) ? POLLHUP : 0) | (error != 0 ? POLLERR : 0);
  }

  long connect(const Address& address) override {
    object->change();
    if (std::exchange(is_connecting_, false)) return phase_ == Phase::Ended ? forget_attempt() : 0;
    if (is_tcp() && (is_listening || phase_ != Phase::Fresh)) return -EISCONN;
    const Address target = is_tcp() ? address.as_target() : address;
    if (const long failure = bind_for(target)) return failure;
    StreamSocket* listener = nullptr;
    if (const long failure = await_listener(target, listener)) return failure;
    if (is_listening || phase_ != Phase::Fresh) return is_listening ? -EINVAL : -EISCONN;

    is_connecting_ = is_tcp() && (flags & O_NONBLOCK) != 0;
    if (listener == nullptr && !is_connecting_) return -ECONNREFUSED;
    listener != nullptr ? join(*listener, target) : reset(ECONNREFUSED);
    return is_connecting_ ? -EINPROGRESS : 0;
  }

  long listen(int backlog) override {
    if (phase_ != Phase::Fresh || is_connecting_ || (!is_tcp() && !local.is_set())) return -EINVAL;
    if (!local.is_set()) bind(local);
    if (is_tcp() && is_in_use(local)) return -EADDRINUSE;
    object->change();
    backlog_ = std::min<unsigned>(backlog, SOMAXCONN);
    is_listening = true;
    if (is_tcp()) stops_reading_ = stops_writing_ = false;
    return 0;
  }

  long accept(Socket*& accepted) override {
    const auto is_ready = [&] {
      return !waiting_.empty() || !is_listening || (stops_reading_ && (flags & O_NONBLOCK) == 0);
    };
    if (const long failure = await_transfer(*this, (flags & O_NONBLOCK) == 0,
                                            deadline_for(options.receive_time_out), is_ready))
      return failure;
    if (waiting_.empty()) return -EINVAL;
    object->change();
    accepted = waiting_[0];
    waiting_.remove(waiting_.begin());
    return 0;
  }

  long shut_down(bool reading, bool writing) override {
    object->change();
    announce(POLLHUP);
    if (is_tcp() && is_listening) {
      if (reading) stop_listening();
      return 0;
    }
    const bool was_over = is_tcp() && phase_ != Phase::Connected;
    if (was_over && phase_ == Phase::Fresh) return -ENOTCONN;
    is_connecting_ = false;
    stops_reading_ |= reading;
    if (reading && peer_ != nullptr && !is_tcp()) peer_->stops_writing_ = true;
    if (writing && !was_over) end_writing();
    if (peer_ != nullptr && !is_tcp()) peer_->announce(POLLHUP);
    return was_over ? -ENOTCONN : 0;
  }

  bool has_peer() const override { return phase_ == Phase::Connected; }

  void pair_with(Socket& other) override {
    peer_ = &static_cast<StreamSocket&>(other);
    peer_->peer_ = this;
    peer_->object = object;
    phase_ = peer_->phase_ = Phase::Connected;
  }

 private:
  bool is_tcp() const { return family != AF_UNIX; }

  size_t capacity() const {
    const int own = options.number(SOL_SOCKET, SO_SNDBUF);
    if (!is_tcp()) return own != 0 ? own : kDefaultSocketBuffer;
    return own != 0 ? own + peer_->options.number(SOL_SOCKET, SO_RCVBUF, kDefaultSocketBuffer) : kTcpCapacity;
  }

  size_t room() const {
    return peer_ == nullptr ? SIZE_MAX : capacity() - std::min(capacity(), peer_->received_.size());
  }
  bool is_writable() const { return peer_ == nullptr || room() >= capacity() / 4 * (is_tcp() ? 1 : 3); }

  // A network may cut a stream anywhere.
  size_t perhaps_fewer(size_t count) const {
    return is_tcp() && count > 1 && choose(ChoiceKind::ShortTransfer) != 0 ? count / 2 : count;
  }

  long fail_or(long otherwise) {
    if (error == 0) return otherwise;
    object->change();
    return take_error();
  }

  long break_pipe(const Transfer& transfer) {
    const long failure = is_tcp() ? fail_or(-EPIPE) : -EPIPE;
    if (failure == -EPIPE && !transfer.has(MSG_NOSIGNAL)) queue_own_signal(SIGPIPE);
    return failure;
  }

  long forget_attempt() {
    phase_ = Phase::Fresh;
    stops_reading_ = stops_writing_ = false;
    return fail_or(-ECONNABORTED);
  }

  // Null if the connection is refused. Only a Unix socket waits for room in the backlog.
  long await_listener(const Address& target, StreamSocket*& listener) {
    const Time deadline = deadline_for(options.send_time_out);
    for (long failure = 0;;) {
      listener = static_cast<StreamSocket*>(find_receiver(target, local, failure));
      if (failure != 0) return failure;
      if (listener != nullptr) listener->look();
      if (listener == nullptr || !listener->is_listening || listener->stops_reading_) {
        listener = nullptr;
        return is_tcp() ? 0 : -ECONNREFUSED;
      }
      const auto has_room = [&] { return listener->waiting_.size() <= listener->backlog_; };
      if (is_tcp() || has_room()) return 0;
      failure = await_transfer(*listener, (flags & O_NONBLOCK) == 0, deadline, has_room);
      if (failure != 0) return failure;
    }
  }

  void join(StreamSocket& listener, const Address& target) {
    StreamSocket& server = make<StreamSocket>(listener.family, 0);
    pair_with(server);
    if (is_tcp() && local.is_wildcard()) local.host = target.as_source().host;
    server.local = remote = is_tcp() ? target : listener.local;
    server.remote = local;
    server.name = name = listener.name;
    if (is_tcp()) {
      server.options = listener.options;
      server.options.numbers = {};
      for (const SocketOption& option : listener.options.numbers) server.options.numbers.add(option);
    }
    listener.object->change();
    listener.waiting_.add(&server);
    listener.announce(POLLIN);
    announce(POLLOUT);
  }

  void reset(int reason) {
    if (phase_ != Phase::Ended) error = reason == ECONNRESET && has_seen_end_ ? EPIPE : reason;
    phase_ = Phase::Ended;
    stops_reading_ = stops_writing_ = true;
    announce(POLLHUP);
  }

  void end_writing() {
    stops_writing_ = true;
    if (peer_ != nullptr) {
      peer_->stops_reading_ = true;
      peer_->has_seen_end_ = is_tcp();
      peer_->announce(POLLHUP);
    }
    if (!has_seen_end_) return;
    phase_ = Phase::Ended;
    if (peer_ != nullptr) peer_->phase_ = Phase::Ended;
  }

  void stop_listening() {
    is_listening = false;
    for (StreamSocket* server : waiting_) server->end(true);
    waiting_.clear();
  }

  void end(bool is_abrupt) {
    object->change_without_looking();
    if (peer_ != nullptr && is_tcp()) {
      is_abrupt ? peer_->reset(ECONNRESET) : end_writing();
    } else if (peer_ != nullptr) {
      peer_->stops_reading_ = peer_->stops_writing_ = true;
      if (is_abrupt) peer_->error = ECONNRESET;
      peer_->announce(POLLHUP);
    }
    if (peer_ != nullptr) peer_->peer_ = nullptr;
    received_.clear();
  }

  void close() override {
    stop_listening();
    unbind();
    end(received_.size() > 0 ||
        (is_tcp() && options.lingering.l_onoff != 0 && options.lingering.l_linger == 0));
  }

  Phase phase_ = Phase::Fresh;
  StreamSocket* peer_ = nullptr;  // Null too once that has been closed.
  ByteQueue received_;
  List<StreamSocket*> waiting_;  // To be accepted.
  size_t backlog_ = 0;
  bool stops_reading_ = false;
  bool stops_writing_ = false;
  bool has_seen_end_ = false;   // TCP's FIN.
  bool is_connecting_ = false;  // The next connect tells how it went.
};

}  // namespace

Socket& make_stream_socket(int family, int flags) { return make<StreamSocket>(family, flags); }

}  // namespace heddle::rt::simulated
