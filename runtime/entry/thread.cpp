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
#include "threads/misuse.h"
#include "threads/sleep.h"
#include "world/findings.h"
#include "world/recorder.h"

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
    if (thread.detached) return refuse_misuse("join of a thread that is detached", EINVAL);
    if (thread.joined || thread.joiner != kNoThread) {
      note_misuse("second join of one thread");
      return EINVAL;
    }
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

StackRequest requested_stack(const pthread_attr_t& attributes) {
  // The hooks and the frames of signals would overflow a smaller one, where the program alone would not.
  constexpr size_t kSmallestGivenStack = size_t{64} << 10;
  void* bottom = nullptr;
  size_t given_bytes = 0;
  pthread_attr_getstack(&attributes, &bottom, &given_bytes);
  StackRequest stack{.top = given_bytes >= kSmallestGivenStack ? address_of(bottom) + given_bytes : 0};
  pthread_attr_getstacksize(&attributes, &stack.bytes);
  return stack;
}

void watch_start(const Thread& thread) {
  const auto routine = reinterpret_cast<uintptr_t>(thread.routine);
  if (settings.findings != nullptr) settings.findings->coverage().add_call(routine, caller_site());
  const Module* module = settings.recorder != nullptr ? module_without_hooks(routine) : nullptr;
  if (module != nullptr) settings.recorder->add_library_thread(module->path, thread.id);
}

}  // namespace

HEDDLE_INTERCEPT(int, pthread_create, pthread_t* handle, const pthread_attr_t* attributes,
                 void* (*routine)(void*), void* argument) {
  StackRequest stack;
  int detach_state = PTHREAD_CREATE_JOINABLE;
  if (attributes != nullptr) {
    stack = requested_stack(*attributes);
    pthread_attr_getdetachstate(attributes, &detach_state);
  }
  Thread& thread = spawn(routine, argument, stack);
  if (stack.top != 0) extras_of(thread).given_stack = {stack.top - stack.bytes, stack.top};
  if (__heddle_watches_calls != 0) [[unlikely]] {
    watch_start(thread);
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
  return with_thread(handle, [](Thread& thread) {
    if (thread.joined) note_misuse("detachment of a thread that has been joined");
    return std::exchange(thread.detached, true) ? refuse_misuse("second detachment of one thread", EINVAL)
                                                : 0;
  });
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
  if (state != PTHREAD_CANCEL_ENABLE && state != PTHREAD_CANCEL_DISABLE) return EINVAL;
  const bool was_disabled = std::exchange(extras_of(self()).cancel_disabled, state == PTHREAD_CANCEL_DISABLE);
  if (previous != nullptr) *previous = was_disabled ? PTHREAD_CANCEL_DISABLE : PTHREAD_CANCEL_ENABLE;
  if (extras_of(self()).cancels_at_once) honour_cancellation();
  return 0;
}
HEDDLE_INTERCEPT(int, pthread_setcanceltype, int type, int* previous) {
  if (type != PTHREAD_CANCEL_DEFERRED && type != PTHREAD_CANCEL_ASYNCHRONOUS) return EINVAL;
  if (previous != nullptr)
    *previous = extras_of(self()).cancels_at_once ? PTHREAD_CANCEL_ASYNCHRONOUS : PTHREAD_CANCEL_DEFERRED;
  set_cancels_at_once(type == PTHREAD_CANCEL_ASYNCHRONOUS);
  return 0;
}

HEDDLE_INTERCEPT(void, __pthread_register_cancel, void* buffer) { push_cleanup(buffer); }
HEDDLE_INTERCEPT(void, __pthread_unregister_cancel, void* buffer) { pop_cleanup(buffer); }
HEDDLE_INTERCEPT(void, __pthread_unwind_next, void* /*buffer*/) { unwind_and_finish(self().value); }
HEDDLE_ALIAS(__pthread_register_cancel_defer, __pthread_register_cancel);
HEDDLE_ALIAS(__pthread_unregister_cancel_restore, __pthread_unregister_cancel);

HEDDLE_INTERCEPT(int, pthread_setname_np, pthread_t handle, const char* name) {
  return with_thread(handle, [&](Thread& thread) {
    if (std::string_view(name).size() >= sizeof ThreadExtras::name) return ERANGE;
    set_thread_name(thread, name);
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
    Range stack = extras_of(thread).given_stack;
    if (stack.size() == 0) {
      stack = {layout::slot(thread.id) + layout::kStackTop - layout::kDefaultStackBytes,
               layout::stack_top(thread.id)};
    }
    pthread_attr_init(attributes);
    pthread_attr_setdetachstate(attributes,
                                thread.detached ? PTHREAD_CREATE_DETACHED : PTHREAD_CREATE_JOINABLE);
    return pthread_attr_setstack(attributes, pointer_to<void>(stack.start), stack.size());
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

// After the destructors of all the thread's variables. For the C++ library's shim.
HEDDLE_INTERCEPT(void, __heddle_at_thread_exit, void (*function)(void*), void* argument) {
  Finaliser** end = &extras_of(self()).finalisers;
  while (*end != nullptr) end = &(*end)->next;
  *end = make_in_heap(Finaliser{function, argument, nullptr, nullptr});
}

}  // namespace heddle::rt
