// An array that grows in a mapping of its own. Unlike a std::vector it may be a global, a fork has its own
// copy, and a signal handler may add to it.
#pragma once

#include <cstddef>

#include "base/system.h"

namespace heddle::rt {

template <class T>
class MappedArray {
 public:
  // Nothing checks the capacity, which costs only address space.
  void start(size_t capacity) { end_ = first_ = reserve_array<T>(capacity); }

  // The first of so many new elements, which hold whatever was there.
  T& add(size_t count = 1) { return *((end_ += count) - count); }
  void clear() { end_ = first_; }

  size_t size() const { return end_ - first_; }
  T* begin() const { return first_; }
  T* end() const { return end_; }

 private:
  T* first_ = nullptr;
  T* end_ = nullptr;
};

}  // namespace heddle::rt
