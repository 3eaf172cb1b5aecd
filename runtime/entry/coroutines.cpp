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

SiteId* first_frame_of(uint32_t fiber) { return pointer_to<SiteId>(layout::fiber_shadow_stack(fiber)) + 1; }

}  // namespace

void start_fibers() {
  real_swapcontext = next_definition<int(void*, const void*)>("swapcontext");
  real_setcontext = next_definition<int(const void*)>("setcontext");
  reserve(layout::kMaxFibers * layout::kFiberFrameBytes, layout::kFiberFrames);
}

void leave_fiber() {
  note_live_frames();
  __heddle_frame = first_frame_of(process.fibers_started++);
}

void resume_fiber() {
  if (__heddle_frame == first_frame_of(process.fibers_started - 1)) --process.fibers_started;
}

HEDDLE_INTERCEPT(int, swapcontext, void* from, const void* to) {
  SiteId* const frame = __heddle_frame;
  leave_fiber();
  const int result = real_swapcontext(from, to);
  resume_fiber();
  __heddle_frame = frame;
  return result;
}

HEDDLE_INTERCEPT(int, setcontext, const void* to) {
  leave_fiber();
  return real_setcontext(to);
}

}  // namespace heddle::rt
