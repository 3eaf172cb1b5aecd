// In C, because a cleanup there needs no C++ library to run when an exception passes.

struct Cleanup {
  void (*action)(void*);
  void* argument;
};

static void run_cleanup(struct Cleanup* cleanup) {
  if (cleanup->action) cleanup->action(cleanup->argument);
}

void heddle_call_with_cleanup(void (*body)(void), void (*on_unwind)(void*), void* argument) {
  struct Cleanup cleanup __attribute__((cleanup(run_cleanup))) = {on_unwind, argument};
  body();
  cleanup.action = 0;
}
