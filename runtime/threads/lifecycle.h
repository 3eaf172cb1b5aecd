// How threads and the process begin and end.
#pragma once

#include "schedule/context.h"
#include "world/execution.h"

namespace heddle::rt {

// A function to call when a thread or the process ends. They are kept in lists, newest first.
struct Finaliser {
  void (*function)(void*);
  void* argument;
  void* module;
  Finaliser* next;
};

// The new thread is enabled. Creation is no scheduling point: the parent's next one comes soon enough.
Thread& spawn(void* (*routine)(void*), void* argument, StackRequest stack = {});
void join(Thread& thread);
// Destructors to run, or locks to give up.
bool has_work_at_end(const Thread& thread);
// Runs the thread's finalisers, and never returns.
[[noreturn]] void finish_thread(void* result);

// Those of one module, or all if it is null.
void run_process_finalisers(const void* module);
// As the C library's exit.
[[noreturn]] void exit_program(int status);
// As its _exit.
[[noreturn]] void halt_program(int status);

// In the child of a fork, only the calling thread lives on.
void abandon_other_threads();

// As much of it as Linux keeps.
inline void set_thread_name(Thread& thread, std::string_view name) {
  auto& stored = extras_of(thread).name;
  stored[name.copy(stored, sizeof stored - 1)] = '\0';
}

}  // namespace heddle::rt
