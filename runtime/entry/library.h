// What the functions of heddle/abi/library.h share.
#pragma once

#include <cstddef>
#include <type_traits>

#include "heddle/abi/hooks.h"

#define HEDDLE_LIBRARY extern "C" __attribute__((visibility("default")))

namespace heddle::rt {

// While it lives, accesses are announced as those of the instrumented call that led here.
class CallerAccesses {
 public:
  // A hook puts its site on top of the shadow stack, where the call's site already is.
  CallerAccesses() : site_(*--__heddle_frame) {}
  ~CallerAccesses() { ++__heddle_frame; }
  CallerAccesses(const CallerAccesses&) = delete;
  CallerAccesses& operator=(const CallerAccesses&) = delete;

  SiteId site() const { return site_; }

  void reads(const void* address, size_t size) const {
    if (size != 0) __heddle_read_range(address, size, site_);
  }

  void writes(void* address, size_t size) const {
    if (size != 0) __heddle_write_range(address, size, site_);
  }

  template <class T>
  T get(const T& field) const {
    __heddle_read(&field, sizeof(T), site_);
    return field;
  }

  template <class T>
  void set(T& field, std::type_identity_t<T> value) const {
    __heddle_write(&field, sizeof(T), site_);
    field = value;
  }

 private:
  SiteId site_;
};

}  // namespace heddle::rt
