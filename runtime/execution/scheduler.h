// Decides, through the strategy, which one thread runs.
#pragma once

#include "execution/execution.h"

namespace heddle::rt {

// A thread that has repeated itself this often while nothing changed is spinning.
inline constexpr uint32_t kSpinRepeats = 2;

// A scheduling point. Returns when the running thread is chosen to perform the operation. A thread that has
// been taken out of the enabled set is not chosen until it is put back.
void schedule(Operation operation);

// The same for an intercepted call on this object, which must not have been freed.
void schedule_call(EventKind kind, const volatile void* object);

// Before an operation that only lets other threads go on. It commutes with all that they can do, unless they
// try the lock without waiting (Lipton, "Reduction", 1975), so it is a scheduling point only in such
// programs.
void schedule_unlock(const volatile void* lock);
void note_try_lock();

void yield(SiteId site);

// A plain access has used the last of the fuel.
void refuel(Operation access);

// Gives up the short path, which knows of no spinning, no yields and only one word of threads.
inline void watch_every_step() {
  run.watches_every_step = true;
  run.short_path_until = 0;
}

inline void sound_alarm_by(uint32_t step) {
  run.alarm_step = std::min(run.alarm_step, step);
  run.short_path_until = std::min(run.short_path_until, step);
}

inline void note_change(bool changed = true) {
  run.progress.note(changed);
  self().changed_memory |= changed;
}

// Whether any other thread has something to do that is not the end of a wait.
bool others_can_run();

}  // namespace heddle::rt
