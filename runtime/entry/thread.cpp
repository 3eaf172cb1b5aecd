// Starting, joining, ending and naming threads, and their keys.
#include <pthread.h>

#include <string_view>
#include <utility>

#include "entry/intercept.h"
#include "memory/heap.h"
#include "schedule/context.h"
#include "schedule/scheduler.h"
#include "schedule/waiting.h"
#include "threads/cancellation.h"
#include "threads/keys.h"
#include "threads/lifecycle.h"
#include "threads/sleep.h"

namespace heddle::rt {
namespace {

[[gnu::always_inline]] inline int with_thread(pthread_t handle, auto action) {
  const ThreadId id = thread_with(handle);
  return id == kNoThread ? ESRCH : action(threads[id]);
}

// Polls, since a timed join is too rare to earn a wait queue for every thread.
[[gnu::always_inline]] inline int join_until(pthread_t handle, void** result, Time deadline, int error) {
  // Inline, because each return after a switch is mispredicted.
  return with_thread(handle, [&](Thread& thread) __attribute__((always_inline)) {
    if (&thread == run.current) return EDEADLK;
    if (thread.detached || thread.joined || thread.joiner != kNoThread) return EINVAL;
    while (deadline != kNever && !thread.finished) {
      const Time remaining = deadline - now();
      sleep_until(now() + std::min(remaining, kSecond / 1000 + remaining / 16));
      if (remaining <= 0 && !thread.finished) return error;
    }
    join(thread);
    if (result != nullptr) *result = thread.value;
    return 0;
  });
}

}  // namespace

HEDDLE_INTERCEPT(int, pthread_create, pthread_t* handle, const pthread_attr_t* attributes,
                 void* (*routine)(void*), void* argument) {
  size_t stack_bytes = 0;
  int detach_state = PTHREAD_CREATE_JOINABLE;
  if (attributes != nullptr) {
    pthread_attr_getstacksize(attributes, &stack_bytes);
    pthread_attr_getdetachstate(attributes, &detach_state);
  }
  Thread& thread = spawn(routine, argument, stack_bytes);
  if (__heddle_watches_calls != 0) [[unlikely]] {
    __heddle_call(reinterpret_cast<void*>(routine), caller_site());
  }
  thread.detached = detach_state == PTHREAD_CREATE_DETACHED;
  *handle = address_of(thread.control_block);
  return 0;
}

HEDDLE_INTERCEPT(int, pthread_join, pthread_t handle, void** result) {
  return join_until(handle, result, kNever, 0);
}
HEDDLE_INTERCEPT(int, pthread_tryjoin_np, pthread_t handle, void** result) {
  return join_until(handle, result, 0, EBUSY);
}
HEDDLE_INTERCEPT(int, pthread_clockjoin_np, pthread_t handle, void** result, clockid_t clock,
                 const timespec* time) {
  return join_until(handle, result, time != nullptr ? deadline_at(*time, clock) : kNever, ETIMEDOUT);
}
HEDDLE_INTERCEPT(int, pthread_timedjoin_np, pthread_t handle, void** result, const timespec* time) {
  return intercept_pthread_clockjoin_np(handle, result, CLOCK_REALTIME, time);
}

HEDDLE_INTERCEPT(int, pthread_detach, pthread_t handle) {
  return with_thread(handle,
                     [](Thread& thread) { return std::exchange(thread.detached, true) ? EINVAL : 0; });
}

HEDDLE_INTERCEPT(void, pthread_exit, void* result) { unwind_and_finish(result); }

HEDDLE_INTERCEPT(int, pthread_cancel, pthread_t handle) {
  schedule({0, caller_site(), EventKind::Notify});
  return with_thread(handle, [](Thread& thread) {
    cancel(thread);
    return 0;
  });
}
HEDDLE_INTERCEPT(void, pthread_testcancel, void) {
  schedule({0, caller_site(), EventKind::AtomicLoad});
  honour_cancellation();
}
HEDDLE_INTERCEPT(int, pthread_setcancelstate, int state, int* previous) {
  const bool was_disabled = std::exchange(extras_of(self()).cancel_disabled, state == PTHREAD_CANCEL_DISABLE);
  if (previous != nullptr) *previous = was_disabled ? PTHREAD_CANCEL_DISABLE : PTHREAD_CANCEL_ENABLE;
  return 0;
}

HEDDLE_INTERCEPT(void, __pthread_register_cancel, void* buffer) { push_cleanup(buffer); }
HEDDLE_INTERCEPT(void, __pthread_unregister_cancel, void* buffer) { pop_cleanup(buffer); }
HEDDLE_INTERCEPT(void, __pthread_unwind_next, void* /*buffer*/) { unwind_and_finish(self().value); }
HEDDLE_ALIAS(__pthread_register_cancel_defer, __pthread_register_cancel);
HEDDLE_ALIAS(__pthread_unregister_cancel_restore, __pthread_unregister_cancel);

HEDDLE_INTERCEPT(int, pthread_setname_np, pthread_t handle, const char* name) {
  return with_thread(handle, [&](Thread& thread) {
    auto& stored = extras_of(thread).name;
    stored[std::string_view(name).copy(stored, sizeof stored - 1)] = '\0';
    return 0;
  });
}
HEDDLE_INTERCEPT(int, pthread_getname_np, pthread_t handle, char* name, size_t size) {
  return with_thread(handle, [&](Thread& thread) {
    const std::string_view stored = extras_of(thread).name;
    if (size <= stored.size()) return ERANGE;
    name[stored.copy(name, size)] = '\0';
    return 0;
  });
}

// The main thread has left the stack that libc knows of.
HEDDLE_INTERCEPT(int, pthread_getattr_np, pthread_t handle, pthread_attr_t* attributes) {
  return with_thread(handle, [&](Thread& thread) {
    const uintptr_t bottom = layout::slot(thread.id) + layout::kStackTop - layout::kDefaultStackBytes;
    pthread_attr_init(attributes);
    pthread_attr_setdetachstate(attributes,
                                thread.detached ? PTHREAD_CREATE_DETACHED : PTHREAD_CREATE_JOINABLE);
    return pthread_attr_setstack(attributes, pointer_to<void>(bottom), layout::stack_top(thread.id) - bottom);
  });
}

HEDDLE_INTERCEPT(int, pthread_key_create, pthread_key_t* key, void (*destructor)(void*)) {
  return create_key(key, destructor);
}
HEDDLE_ALIAS(__pthread_key_create, pthread_key_create);
HEDDLE_INTERCEPT(int, pthread_key_delete, pthread_key_t key) { return delete_key(key); }
HEDDLE_INTERCEPT(int, pthread_setspecific, pthread_key_t key, const void* value) {
  return set_key_value(key, value);
}
HEDDLE_INTERCEPT(void*, pthread_getspecific, pthread_key_t key) { return key_value(key); }

HEDDLE_INTERCEPT(int, __cxa_thread_atexit_impl, void (*destructor)(void*), void* object, void* module) {
  Finaliser*& finalisers = extras_of(self()).finalisers;
  finalisers = make_in_heap(Finaliser{destructor, object, module, finalisers});
  return 0;
}

}  // namespace heddle::rt
