// Framed records over a descriptor.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "base/system.h"
#include "heddle/abi/wire.h"

namespace heddle::rt {

// Returns false once the other end has closed.
template <class Record>
bool receive_record(int descriptor, Record& record) {
  uint64_t size = 0;
  if (!read_all(descriptor, &size, sizeof size)) return false;
  if (size > uint64_t{1} << 34) fatal("this program was built by another Heddle; rebuild it");
  std::string bytes(size, '\0');
  if (!read_all(descriptor, bytes.data(), size)) return false;
  if (!wire::decode(bytes, record)) fatal("this program was built by another Heddle; rebuild it");
  return true;
}

// Gathers small pieces, and sends a trace without a copy of it.
class Sender {
 public:
  explicit Sender(int descriptor) : descriptor_(descriptor) {}

  [[gnu::always_inline]] void add(std::string_view piece) {
    if (piece.size() > sizeof buffer_ - size_) return send(piece);
    size_ += piece.copy(buffer_ + size_, piece.size());
  }

  // What has been gathered, and then this. Nobody is left to work for if it fails.
  [[gnu::noinline]] void send(std::string_view piece = {}) {
    if (!write_all(descriptor_, {buffer_, std::exchange(size_, 0)}) || !write_all(descriptor_, piece))
      exit_process(0);
  }

 private:
  int descriptor_;
  size_t size_ = 0;
  char buffer_[64 << 10];
};

template <class Record>
void send_record(int descriptor, const Record& record) {
  // Not on the stack, which may be the program's or a signal handler's.
  const auto sender = std::make_unique<Sender>(descriptor);
  wire::Writer([&sender](std::string_view piece) { sender->add(piece); })(wire::size_of(record), record);
  sender->send();
}

}  // namespace heddle::rt
