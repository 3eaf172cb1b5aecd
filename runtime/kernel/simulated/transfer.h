// The program's side of one read or write, in any of their forms.
#pragma once

#include <sys/socket.h>
#include <sys/uio.h>

#include <span>
#include <string_view>

namespace heddle::rt::simulated {

class Transfer {
 public:
  explicit Transfer(std::span<const iovec> parts) : parts_(parts) {
    for (const iovec& part : parts) size_ += part.iov_len;
  }

  size_t size() const { return size_; }
  size_t left() const { return size_ - done_; }
  long done() const { return static_cast<long>(done_); }
  // What a call returns that meets this error, perhaps after some bytes.
  long done_or(long error) const { return done_ > 0 ? done() : error; }
  bool has(int flag) const { return (flags & flag) != 0; }

  // To the program, as much as fits. Returns how much that was.
  size_t give(std::string_view bytes);
  // From the program.
  void take(char* to, size_t count);
  void for_next(size_t count, auto visit) {
    for (done_ += count; count > 0;) {
      const iovec& part = parts_.front();
      const size_t size = std::min(count, part.iov_len - within_);
      if (size > 0) visit(static_cast<char*>(part.iov_base) + within_, size);
      count -= size;
      within_ += size;
      if (within_ < part.iov_len) continue;
      parts_ = parts_.subspan(1);
      within_ = 0;
    }
  }

  int flags = 0;              // MSG_PEEK and the like.
  long offset = -1;           // -1: at the file's position.
  msghdr* message = nullptr;  // For the address of the other side.

 private:
  std::span<const iovec> parts_;
  size_t within_ = 0;
  size_t size_ = 0;
  size_t done_ = 0;
};

}  // namespace heddle::rt::simulated
