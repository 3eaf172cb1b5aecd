// What threads share in the kernel: a pipe, a connection, a file, a name in a folder. Each orders, and
// conflicts with, only the calls on itself.
#pragma once

#include "kernel/simulated/state.h"
#include "memory/happens_before.h"
#include "schedule/scheduler.h"
#include "world/conflicts.h"
#include "world/layout.h"

namespace heddle::rt::simulated {

// A key stands for an object where the strategies and the trace expect an address.
inline uintptr_t key_of(uint64_t hash) { return layout::kKernelObjects + (hash >> 28) * 8; }

// It depends only on the thread and on what that has made before, so it is the same in every interleaving.
inline uintptr_t new_key() {
  List<uint32_t>& made = state().objects_made;
  while (made.size() <= self().id) made.add(0);
  return key_of(mix(mix(0, self().id), ++made[self().id]));
}

struct Object {
  explicit Object(uintptr_t key = new_key()) : key(key) {}

  void look() const {
    touch(Touch::Read, key);
    if (run.races_possible) self().clock.join(released);
  }

  // As if under a lock of its own, which is how Linux does it.
  void change() {
    if (run.races_possible) self().clock.join(released);
    change_without_looking();
  }

  // For a call that learns nothing from the object, such as closing it.
  void change_without_looking() {
    touch(Touch::Write, key);
    note_change();
    state().has_changed = true;
    if (!run.races_possible) return;
    released.join(self().clock);
    advance(self());
  }

  uintptr_t key;
  VectorClock released;
};

}  // namespace heddle::rt::simulated
