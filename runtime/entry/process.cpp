#include "entry/process.h"

#include <unwind.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "entry/intercept.h"
#include "memory/heap.h"
#include "threads/aborts.h"
#include "threads/lifecycle.h"

namespace heddle::rt {
namespace {

_Unwind_Reason_Code (*real_raise_exception)(_Unwind_Exception*);

}  // namespace

void start_unwinder() {
  real_raise_exception = next_definition<_Unwind_Reason_Code(_Unwind_Exception*)>("_Unwind_RaiseException");
  // The unwinder sets itself up under a once flag, which would otherwise order the first two threads that
  // throw.
  _Unwind_Backtrace([](_Unwind_Context*, void*) { return _URC_NORMAL_STOP; }, nullptr);
}

HEDDLE_INTERCEPT(int, __cxa_atexit, void (*function)(void*), void* argument, void* module) {
  if (run.passthrough) return 0;
  const Module* owner = module_at(address_of(module));
  Finaliser*& list = is_worker() && owner != nullptr && owner->is_system_library ? process.system_finalisers
                                                                                 : process.finalisers;
  list = make_in_heap(Finaliser{function, argument, module, list});
  return 0;
}
HEDDLE_INTERCEPT(int, on_exit, void (*function)(int, void*), void* argument) {
  using Call = std::pair<decltype(function), void*>;
  const auto make_call = [](void* stored) {
    const Call& call = *static_cast<Call*>(stored);
    call.first(process.exit_status, call.second);
  };
  return intercept___cxa_atexit(make_call, make_in_heap(Call{function, argument}), nullptr);
}
HEDDLE_INTERCEPT(void, __cxa_finalize, void* module) { run_process_finalisers(module); }
HEDDLE_INTERCEPT(void, exit, int status) { exit_program(status); }

HEDDLE_INTERCEPT(void, abort, void) {
  const Module* caller = module_at(address_of(__builtin_return_address(0)));
  abort_program(caller != nullptr && caller->is_instrumented);
}

HEDDLE_INTERCEPT(void, __assert_fail, const char* condition, const char* file, unsigned line,
                 const char* function) {
  if (!is_worker()) {
    (void)std::fprintf(stderr, "%s: %s:%u: %s: Assertion `%s' failed.\n", program_invocation_short_name, file,
                       line, function, condition);
  }
  fail_assertion(condition);
}

HEDDLE_INTERCEPT(_Unwind_Reason_Code, _Unwind_RaiseException, _Unwind_Exception* exception) {
  note_throw(exception);
  return real_raise_exception(exception);
}

}  // namespace heddle::rt
