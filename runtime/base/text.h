// A message built on the stack. An execution that fails never unwinds, so a std::string there would leak.
#pragma once

#include <charconv>
#include <cstdint>
#include <string_view>

namespace heddle::rt {

class Text {
 public:
  // What does not fit is dropped.
  Text& operator<<(std::string_view part) {
    size_ += part.copy(letters_ + size_, sizeof letters_ - size_);
    return *this;
  }

  Text& operator<<(int64_t number) {
    size_ = std::to_chars(letters_ + size_, std::end(letters_), number).ptr - letters_;
    return *this;
  }

  operator std::string_view() const { return {letters_, size_}; }

 private:
  char letters_[1024];
  size_t size_ = 0;
};

}  // namespace heddle::rt
