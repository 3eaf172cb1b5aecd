// The start of the process.
#include <ctime>

#include "entry/annotations.h"
#include "entry/coroutines.h"
#include "entry/intercept.h"
#include "entry/malloc.h"
#include "entry/process.h"
#include "kernel/trap.h"
#include "memory/heap.h"
#include "schedule/choices.h"
#include "schedule/context.h"
#include "threads/lifecycle.h"
#include "worker/crashes.h"
#include "worker/debugger.h"
#include "worker/session.h"
#include "world/shadow.h"
#include "world/sites.h"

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

int run_main(int count, char** words, char** environment) {
  read_default_suppressions();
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
  scratch.start();
  clock_pool.start();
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
  start_unwinder();
  start_fibers();
  find_deallocators();
  catch_crashes();
  catch_system_calls();
}

}  // namespace

HEDDLE_INTERCEPT(int, __libc_start_main, Main* main, int count, char** words, void* /*init*/, void* /*fini*/,
                 void* finalise_linker, void* stack_end) {
  apply_session_arguments(count, words);
  start_arguments = {main, count, words, finalise_linker, stack_end};
  move_main_thread(start_on_own_stack);
}

}  // namespace heddle::rt
