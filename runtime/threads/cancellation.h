// pthread_exit and cancellation, both of which unwind the thread's stack.
#pragma once

#include "world/execution.h"

namespace heddle::rt {

void cancel(Thread& thread);
// Makes the running thread's cancellation asynchronous, or deferred.
void set_cancels_at_once(bool at_once);
// A cancellation point.
void honour_cancellation();

[[noreturn]] void unwind_and_finish(void* result);

// C's pthread_cleanup_push and pop. `buffer` is a __pthread_unwind_buf_t.
void push_cleanup(void* buffer);
void pop_cleanup(void* buffer);

}  // namespace heddle::rt
