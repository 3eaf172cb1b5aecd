// What each step touches, for a strategy that reasons about which steps commute.
#pragma once

#include "world/execution.h"

namespace heddle::rt {

enum class Touch : uint8_t {
  Read,
  Write,
  Lock,    // Cannot happen while the lock is held.
  Unlock,  //
  CallBegin,
  CallEnd,
  Enable,      // The object is a thread that could not have run before this step.
  Await,       // The object is a thread whose end this one has waited for.
  Everything,  // It commutes with no step of any other thread.
};

class ConflictLog {
 public:
  virtual void add(Touch touch, uintptr_t object) = 0;

 protected:
  ~ConflictLog() = default;
};

inline void touch(Touch how, uintptr_t object = 0) {
  if (settings.conflicts != nullptr) [[unlikely]] {
    settings.conflicts->add(how, object);
  }
}

inline void touch(Touch how, const volatile void* object) { touch(how, address_of(object)); }

// In units of four bytes, so that accesses of different sizes meet.
inline void touch_memory(Touch how, uintptr_t address, size_t size) {
  if (settings.conflicts == nullptr) [[likely]] {
    return;
  }
  if (size > 64) return touch(Touch::Everything);
  for (uintptr_t unit = round_down(address, 4); unit < address + size; unit += 4) touch(how, unit);
}

}  // namespace heddle::rt
