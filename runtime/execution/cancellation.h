// pthread_exit and deferred cancellation, both of which unwind the thread's stack.
#pragma once

#include "execution/execution.h"

namespace heddle::rt {

inline bool is_cancelled(Thread& thread) {
  return thread.has_extras && extras_of(thread).cancel_requested && !extras_of(thread).cancel_disabled;
}

void cancel(Thread& thread);
// A cancellation point.
void honour_cancellation();

[[noreturn]] void unwind_and_finish(void* result);

// C's pthread_cleanup_push and pop. `buffer` is a __pthread_unwind_buf_t.
void push_cleanup(void* buffer);
void pop_cleanup(void* buffer);

}  // namespace heddle::rt
