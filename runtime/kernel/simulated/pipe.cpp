// Pipes. Their capacity counts bytes, where Linux counts pages that may be partly filled.
#include <climits>
#include <csignal>

#include "kernel/signals.h"
#include "kernel/simulated/blocking.h"
#include "kernel/simulated/calls.h"
#include "kernel/simulated/table.h"

namespace heddle::rt::simulated {
namespace {

struct Pipe : Object {
  ByteQueue bytes;
  size_t capacity = 16 * kPageSize;
  OpenFile* reader = nullptr;
  OpenFile* writer = nullptr;

  size_t room() const { return capacity - bytes.size(); }
};

class PipeEnd final : public OpenFile {
 public:
  PipeEnd(Pipe& pipe, int flags) : OpenFile(FileKind::Other, "pipe", pipe, flags), pipe_(pipe) {
    (can_read() ? pipe.reader : pipe.writer) = this;
  }

  long read(Transfer& transfer) override {
    if (transfer.size() == 0) return 0;
    const auto is_ready = [&] { return pipe_.bytes.size() > 0 || pipe_.writer == nullptr; };
    if (const long error = await_transfer(*this, may_block(transfer), kNever, is_ready)) return error;
    if (pipe_.bytes.size() == 0) return 0;
    pipe_.change();
    if (pipe_.room() < PIPE_BUF && pipe_.writer != nullptr) pipe_.writer->announce(POLLOUT);
    pipe_.bytes.drop(transfer.give(pipe_.bytes.front(SIZE_MAX)));
    return transfer.done();
  }

  long write(Transfer& transfer) override {
    // Up to PIPE_BUF bytes stay together.
    const auto is_ready = [&] {
      return pipe_.reader == nullptr || pipe_.room() >= std::min<size_t>(transfer.left(), PIPE_BUF);
    };
    while (transfer.left() > 0) {
      if (const long error = await_transfer(*this, may_block(transfer), kNever, is_ready))
        return transfer.done_or(error);
      if (pipe_.reader == nullptr) {
        queue_own_signal(SIGPIPE);
        return transfer.done_or(-EPIPE);
      }
      pipe_.change();
      const size_t count = std::min(transfer.left(), pipe_.room());
      transfer.take(pipe_.bytes.extend(count), count);
      pipe_.reader->announce(POLLIN);
    }
    return transfer.done();
  }

  long seek(long /*offset*/, int /*whence*/) override { return -ESPIPE; }
  long readable_bytes() override { return static_cast<long>(pipe_.bytes.size()); }

  long control(int command, long argument) override {
    if (command == F_SETPIPE_SZ) {
      const size_t capacity = std::bit_ceil(std::max<size_t>(static_cast<unsigned>(argument), kPageSize));
      if (capacity > layout::kMegabyte) return -EPERM;
      if (capacity < pipe_.bytes.size()) return -EBUSY;
      pipe_.change();
      pipe_.capacity = capacity;
    } else if (command != F_GETPIPE_SZ) {
      cannot_simulate();
    }
    pipe_.look();
    return static_cast<long>(pipe_.capacity);
  }

  void describe(struct stat& status) override {
    OpenFile::describe(status);
    status.st_mode |= S_IFIFO;
  }

  uint32_t events() override {
    if (can_read()) return (pipe_.bytes.size() > 0 ? kReadable : 0) | (pipe_.writer == nullptr ? POLLHUP : 0);
    return (pipe_.room() >= PIPE_BUF ? kWritable : 0) | (pipe_.reader == nullptr ? POLLERR : 0);
  }

 private:
  void close() override {
    pipe_.change_without_looking();
    (can_read() ? pipe_.reader : pipe_.writer) = nullptr;
    OpenFile* other = can_read() ? pipe_.writer : pipe_.reader;
    other != nullptr ? other->announce(POLLHUP) : pipe_.bytes.clear();
  }

  Pipe& pipe_;
};

long make_pipe(int* descriptors, int flags) {
  if ((flags & O_DIRECT) != 0) cannot_simulate("with O_DIRECT");
  if ((flags & ~(O_CLOEXEC | O_NONBLOCK)) != 0) return -EINVAL;
  Pipe& pipe = make<Pipe>();
  return new_descriptors(make<PipeEnd>(pipe, O_RDONLY | (flags & O_NONBLOCK)),
                         make<PipeEnd>(pipe, O_WRONLY | (flags & O_NONBLOCK)), flags, descriptors);
}

}  // namespace

Calls pipe_calls() {
  static constexpr Call kCalls[] = {
      call<[](int* descriptors) { return make_pipe(descriptors, 0); }>(SYS_pipe),
      call<make_pipe>(SYS_pipe2),
  };
  return kCalls;
}

}  // namespace heddle::rt::simulated
