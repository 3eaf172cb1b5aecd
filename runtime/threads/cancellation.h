// pthread_exit and deferred cancellation, both of which unwind the thread's stack.
#pragma once

#include "world/execution.h"

namespace heddle::rt {

void cancel(Thread& thread);
// A cancellation point.
void honour_cancellation();

[[noreturn]] void unwind_and_finish(void* result);

// C's pthread_cleanup_push and pop. `buffer` is a __pthread_unwind_buf_t.
void push_cleanup(void* buffer);
void pop_cleanup(void* buffer);

}  // namespace heddle::rt
