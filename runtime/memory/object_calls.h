// The scheduling points of calls on a lock or another object in the program's memory.
#pragma once

#include "schedule/scheduler.h"

namespace heddle::rt {

// For an intercepted call on this object, which must not have been freed.
void schedule_call(EventKind kind, const volatile void* object);

// Before an operation that only lets other threads go on. It commutes with all that they can do, unless they
// try the lock without waiting (Lipton, "Reduction", 1975) or may end its life, so it is a scheduling point
// only in such programs.
void schedule_unlock(const volatile void* lock);
void want_unlock_points();

}  // namespace heddle::rt
