// What a descriptor leads to: POSIX's open file description. There is one subclass for each kind.
#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <cerrno>

#include "kernel/simulated/object.h"
#include "kernel/simulated/transfer.h"
#include "schedule/clock.h"

namespace heddle::rt::simulated {

inline constexpr uint32_t kReadable = POLLIN | POLLRDNORM;
inline constexpr uint32_t kWritable = POLLOUT | POLLWRNORM;

enum class FileKind : uint8_t { Other, Regular, Folder, Stream, Timer, SignalReader, EventPoll, Socket };

// Errors are returned as -errno.
class OpenFile {
 public:
  OpenFile(FileKind kind, std::string_view name, Object& object, int flags)
      : kind(kind), name(name), object(&object), flags(flags) {}

  virtual long read(Transfer& /*transfer*/) { return -EINVAL; }
  virtual long write(Transfer& /*transfer*/) { return -EINVAL; }
  virtual long seek(long /*offset*/, int /*whence*/) { return 0; }
  virtual bool has_offsets() const { return false; }
  // For FIONREAD.
  virtual long readable_bytes() { return -ENOTTY; }
  // The commands of fcntl that only some kinds have.
  virtual long control(int /*command*/, long /*argument*/) { cannot_simulate(); }
  virtual void describe(struct stat& status);

  // As poll would report them now. It has no effect that the program could see, so any thread may ask.
  virtual uint32_t events() { return kReadable | kWritable; }
  virtual bool can_be_watched() const { return true; }
  // When those will change although no thread acts.
  virtual Time next_event() { return kNever; }
  // The running thread learns what `events` says.
  virtual void look() { object->look(); }

  bool can_read() const { return (flags & O_ACCMODE) != O_WRONLY; }
  bool can_write() const { return (flags & O_ACCMODE) != O_RDONLY; }
  bool may_block(const Transfer& transfer) const {
    return (flags & O_NONBLOCK) == 0 && !transfer.has(MSG_DONTWAIT);
  }

  // For edge-triggered epoll: where Linux would wake those who wait for these events.
  void announce(uint32_t events) {
    read_edges += static_cast<unsigned>((events & (POLLIN | POLLHUP)) != 0);
    write_edges += static_cast<unsigned>((events & (POLLOUT | POLLHUP)) != 0);
  }

  // Descriptors hold it, and so does a call that blocks.
  void hold() { ++holders_; }
  void drop();

  const FileKind kind;
  std::string_view name;  // For reports.
  Object* object;
  Node* node = nullptr;  // If it lies in the tree of files.
  int flags;
  uint32_t read_edges = 0;
  uint32_t write_edges = 0;

 protected:
  ~OpenFile() = default;
  virtual void close() {}

 private:
  uint32_t holders_ = 0;
};

// Keeps a file open for as long as a call lasts.
class Held {
 public:
  explicit Held(OpenFile& file) : file_(file) { file.hold(); }
  ~Held() { file_.drop(); }
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;

 private:
  OpenFile& file_;
};

}  // namespace heddle::rt::simulated
