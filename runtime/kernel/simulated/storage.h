// Containers in scratch memory, which is saved and restored with the World.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <string_view>
#include <utility>

#include "world/world.h"

namespace heddle::rt::simulated {

// Sizes are powers of two, of at least 16. A block that is returned is used again.
void* take_block(size_t size);
void return_block(void* block, size_t size);

template <class T, class... Arguments>
T& make(Arguments&&... arguments) {
  return *new (scratch.allocate<T>()) T(std::forward<Arguments>(arguments)...);
}

// With a zero after its end.
inline std::string_view keep(std::string_view text) {
  char* copy = scratch.allocate<char>(text.size() + 1);
  copy[text.copy(copy, text.size())] = '\0';
  return {copy, text.size()};
}

// For elements that can be moved as bytes.
template <class T>
class List {
 public:
  T* begin() const { return first_; }
  T* end() const { return first_ + size_; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](size_t index) const { return first_[index]; }

  T& add(const T& element) { return *new (extend(1)) T(element); }

  // The new elements have no value yet.
  T* extend(size_t count) {
    if ((size_ + count) * kSize > bytes_) {
      const size_t bytes = std::bit_ceil(std::max<size_t>((size_ + count) * kSize, 32));
      void* block = take_block(bytes);
      if (size_ > 0) std::memcpy(block, static_cast<void*>(first_), size_ * kSize);
      if (bytes_ > 0) return_block(static_cast<void*>(first_), bytes_);
      first_ = static_cast<T*>(block);
      bytes_ = bytes;
    }
    return first_ + std::exchange(size_, size_ + count);
  }

  void shorten(size_t size) { size_ = size; }
  void remove(T* element, size_t count = 1) { size_ = std::copy(element + count, end(), element) - first_; }
  void remove_if(auto predicate) { size_ = std::remove_if(begin(), end(), predicate) - first_; }

  void clear() {
    if (bytes_ > 0) return_block(static_cast<void*>(first_), bytes_);
    *this = {};
  }

 private:
  static constexpr size_t kSize = sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer.

  T* first_ = nullptr;
  size_t size_ = 0;
  size_t bytes_ = 0;
};

class ByteQueue {
 public:
  size_t size() const { return bytes_.size() - start_; }
  std::string_view front(size_t most) const { return {bytes_.begin() + start_, std::min(most, size())}; }
  char* extend(size_t count) { return bytes_.extend(count); }

  void drop(size_t count) {
    start_ += count;
    if (start_ >= size()) bytes_.remove(bytes_.begin(), std::exchange(start_, 0));
  }

  void clear() {
    bytes_.clear();
    start_ = 0;
  }

 private:
  List<char> bytes_;
  size_t start_ = 0;
};

}  // namespace heddle::rt::simulated
