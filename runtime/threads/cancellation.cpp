#include "threads/cancellation.h"

#include <pthread.h>
#include <unwind.h>

#include <csetjmp>
#include <utility>

#include "schedule/waiting.h"
#include "threads/lifecycle.h"
#include "world/conflicts.h"

namespace heddle::rt {
namespace {

void*& outer_cleanup(void* buffer) { return static_cast<__pthread_unwind_buf_t*>(buffer)->__pad[0]; }

// C++ cleanups run as the unwinder passes them. C's are jump buffers, each entered as its frame is reached;
// its handler then calls __pthread_unwind_next.
_Unwind_Reason_Code visit_frame(int /*version*/, _Unwind_Action actions, _Unwind_Exception_Class /*class*/,
                                _Unwind_Exception* /*exception*/, _Unwind_Context* context,
                                void* /*unused*/) {
  const bool at_end = (actions & _UA_END_OF_STACK) != 0;
  void* buffer = extras_of(self()).cancel_buffers;
  if (buffer != nullptr && (at_end || _Unwind_GetCFA(context) > address_of(buffer))) {
    pop_cleanup(buffer);
    _longjmp(static_cast<__jmp_buf_tag*>(buffer), 1);  // NOLINT(cert-err52-cpp): this is glibc's protocol.
  }
  if (at_end) finish_thread(self().value);
  return _URC_NO_REASON;
}

}  // namespace

void cancel(Thread& thread) {
  if (thread.finished) return;
  touch(Touch::Everything);
  extras_of(thread).cancel_requested = true;
  run.progress.note(true);
  if (!is_cancelled(thread)) return;
  interrupt(thread);
  if (thread.pending.kind == EventKind::Join) sets().enabled.add(thread.id);
}

void honour_cancellation() {
  if (is_cancelled(self())) [[unlikely]] {
    unwind_and_finish(PTHREAD_CANCELED);
  }
}

void unwind_and_finish(void* result) {
  reach_snapshot();
  self().value = result;
  extras_of(self()).cancel_disabled = true;
  auto* exception = new (scratch.allocate<_Unwind_Exception>()) _Unwind_Exception{};
  exception->exception_cleanup = [](_Unwind_Reason_Code /*reason*/, _Unwind_Exception* /*exception*/) {
    fail(Ending::Assertion, caller_site(), "a catch block swallowed the unwinding of pthread_exit");
  };
  _Unwind_ForcedUnwind(exception, visit_frame, nullptr);
  finish_thread(result);
}

void push_cleanup(void* buffer) {
  outer_cleanup(buffer) = std::exchange(extras_of(self()).cancel_buffers, buffer);
}

void pop_cleanup(void* buffer) { extras_of(self()).cancel_buffers = outer_cleanup(buffer); }

}  // namespace heddle::rt
