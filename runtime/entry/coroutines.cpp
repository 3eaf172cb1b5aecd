#include "entry/coroutines.h"

#include <algorithm>

#include "base/modules.h"
#include "entry/intercept.h"
#include "world/execution.h"
#include "world/layout.h"

namespace heddle::rt {
namespace {

int (*real_swapcontext)(void*, const void*);
int (*real_setcontext)(const void*);

// A coroutine's stack may be a local array. While it runs there, frames below the stack pointer are alive.
[[gnu::noinline]] void note_live_frames() {
  const uintptr_t here = address_of(__builtin_frame_address(0));
  if (!layout::in_slot(self().id, here)) return;
  uintptr_t& lowest = extras_of(self()).lowest_suspended_frame;
  lowest = std::min(lowest, here);
}

}  // namespace

void find_context_functions() {
  real_swapcontext = next_definition<int(void*, const void*)>("swapcontext");
  real_setcontext = next_definition<int(const void*)>("setcontext");
}

HEDDLE_INTERCEPT(int, swapcontext, void* from, const void* to) {
  note_live_frames();
  return real_swapcontext(from, to);
}

HEDDLE_INTERCEPT(int, setcontext, const void* to) {
  note_live_frames();
  return real_setcontext(to);
}

}  // namespace heddle::rt
