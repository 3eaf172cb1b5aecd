// The start and the end of the process, and the ways in which it fails.
#include <unwind.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "execution/choices.h"
#include "execution/context.h"
#include "execution/heap.h"
#include "execution/lifecycle.h"
#include "execution/sites.h"
#include "intercept/intercept.h"
#include "oracle/crashes.h"
#include "oracle/shadow.h"
#include "outside/trap.h"
#include "worker/debugger.h"
#include "worker/session.h"

namespace heddle::rt {
namespace {

using Main = int(int, char**, char**);
using StartMain = int(Main*, int, char**, void*, void*, void*, void*);

struct StartArguments {
  Main* main;
  int count;
  char** words;
  void* finalise_linker;
  void* stack_end;
};

constinit StartArguments start_arguments{};
StartMain* real_start_main;
_Unwind_Reason_Code (*real_raise_exception)(_Unwind_Exception*);

int run_main(int count, char** words, char** environment) {
  before_main();
  exit_program(start_arguments.main(count, words, environment));
}

void start_on_own_stack() {
  // Otherwise the first localtime of every execution would open a file, and so need a fork.
  tzset();
  const StartArguments& start = start_arguments;
  real_start_main(run_main, start.count, start.words, nullptr, nullptr, start.finalise_linker,
                  start.stack_end);
}

// The library is linked with -z initfirst, so this runs before any other constructor can call malloc.
[[gnu::constructor]] void start_runtime(int /*count*/, char** /*words*/, char** environment) {
  start_own_memory();
  start_heap();
  start_shadow();
  start_sites();
  start_choices();
  survey_modules();
  reset_execution();
  start_session(environment);
  if (!module_at(address_of(dlsym(RTLD_DEFAULT, "pthread_create")))->is_runtime) {
    fatal(
        "the runtime does not come before libc; link the program itself with heddle-c++ or `heddle flags "
        "--link`");
  }
  real_start_main = next_definition<StartMain>("__libc_start_main");
  real_raise_exception = next_definition<_Unwind_Reason_Code(_Unwind_Exception*)>("_Unwind_RaiseException");
  // The unwinder sets itself up under a once flag, which would otherwise order the first two threads that
  // throw.
  _Unwind_Backtrace([](_Unwind_Context*, void*) { return _URC_NORMAL_STOP; }, nullptr);
  catch_crashes();
  trap_system_calls();
}

}  // namespace

HEDDLE_INTERCEPT(int, __libc_start_main, Main* main, int count, char** words, void* /*init*/, void* /*fini*/,
                 void* finalise_linker, void* stack_end) {
  apply_session_arguments(count, words);
  start_arguments = {main, count, words, finalise_linker, stack_end};
  move_main_thread(start_on_own_stack);
}

HEDDLE_INTERCEPT(int, __cxa_atexit, void (*function)(void*), void* argument, void* module) {
  if (!run.passthrough)
    process.finalisers = make_in_heap(Finaliser{function, argument, module, process.finalisers});
  return 0;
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
