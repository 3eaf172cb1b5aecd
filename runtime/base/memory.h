// The runtime's own memory. It is never part of a snapshot.
//
// operator new serves from a mapping that forked executions share with their worker, so that what a strategy
// learns and what an execution finds outlives the fork. A container must therefore itself live in that
// mapping, never in a global.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

#include "base/system.h"

namespace heddle::rt {

void start_own_memory();
// For a child that the program itself has forked, which is no part of the search.
void unshare_own_memory();

// Memory that lasts for one execution. It is not zeroed.
class Scratch {
 public:
  void start() { base_ = top_ = reserve(size_t{256} << 30); }
  void reset() { top_ = base_; }

  template <class T>
  T* allocate(size_t count = 1) {
    char* block = top_;
    top_ += round_up(count * sizeof(T), 16);  // NOLINT(bugprone-sizeof-expression): T may be a pointer.
    return reinterpret_cast<T*>(block);
  }

  template <class T>
  T* make() {
    return new (allocate<T>()) T;
  }

 private:
  char* base_ = nullptr;
  char* top_ = nullptr;
};

inline constinit Scratch scratch;

}  // namespace heddle::rt
