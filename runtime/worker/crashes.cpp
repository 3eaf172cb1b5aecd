#include "worker/crashes.h"

#include <csignal>
#include <string_view>

#include "base/modules.h"
#include "base/text.h"
#include "schedule/context.h"
#include "worker/session.h"
#include "worker/snapshot.h"
#include "worker/stall_timer.h"
#include "world/footprint.h"
#include "world/layout.h"
#include "world/recorder.h"

namespace heddle::rt {
namespace {

constexpr uintptr_t kNullPages = 64 << 10;

volatile uint64_t first_writes;

Text describe_signal(const siginfo_t& info, const Interrupted& crashed) {
  const uintptr_t address = address_of(info.si_addr);
  const char* action = crashed.fault_was_write() ? "write" : "read";
  Text text;
  if (info.si_code <= 0) return text << "raised signal " << info.si_signo;
  if (info.si_signo == SIGFPE) return text << "division by zero, or its overflow";
  if (info.si_signo == SIGILL || info.si_signo == SIGTRAP)
    return text << "reached a trap or unreachable code";
  if (info.si_code == SI_KERNEL) return text << "access through an invalid pointer";
  if (address == crashed.program_counter()) {
    return text << "call through " << (address < kNullPages ? "a null" : "an invalid") << " function pointer";
  }
  if (address < kNullPages || -address < kNullPages) return text << "null pointer " << action;
  if (layout::in_slot(self().id, address)) return text << "stack overflow";
  return text << action << " through an invalid pointer";
}

// The kernel cannot put a signal's frame on a fiber's stack that a snapshot protects, and raises this one in
// its place. Returns whether that may have been the cause.
bool open_stack_for_signal(Interrupted thread) {
  constexpr size_t kFrameBytes = 4 * kPageSize;
  const uint64_t earlier_writes = first_writes;
  const uintptr_t top = thread.stack_pointer();
  for (uintptr_t at = top - 1; top - at <= kFrameBytes + 1; at -= kPageSize) {
    // The fault of a write that changes nothing has the page saved.
    if (is_watched_by_snapshot(at)) *pointer_to<volatile char>(at) = *pointer_to<volatile char>(at);
  }
  if (first_writes == earlier_writes) return false;
  if (!runtime_code().contains(thread.program_counter())) thread.repeat_system_call();
  return true;
}

void on_crash(int signal, siginfo_t* info, void* context) {
  if (signal == SIGSEGV && info->si_code == SI_KERNEL && open_stack_for_signal(Interrupted(context))) return;
  if (signal == SIGSEGV && info->si_code == SEGV_ACCERR) {
    if (note_first_write(address_of(info->si_addr))) {
      first_writes = first_writes + 1;
      if (is_program_running() && !run.passthrough) require_room_for(0);
      return;
    }
    if (is_thread_pointer_fault(address_of(info->si_addr))) {
      // Between executions it is the runtime's own use of libc, which may go on.
      return_thread_pointer();
      return require_thread_pointer();
    }
  }
  if (run.passthrough) die_by_signal(signal);
  const Interrupted crashed(context);
  if (settings.recorder != nullptr) settings.recorder->forget_write();

  Conclusion details{.status = signal, .address = address_of(info->si_addr)};
  const Module* module = module_at(crashed.program_counter());
  const bool is_native = module == nullptr || !(module->is_instrumented || module->is_runtime);
  if (is_native && module != nullptr) details.native_frame = crashed.program_counter();
  // Each hook leaves its site just above the shadow stack.
  fail(Ending::Crash, is_native ? kNoSite : *__heddle_frame, describe_signal(*info, crashed), details);
}

}  // namespace

void catch_crashes() {
  provide_signal_stack();
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP})
    handle_signal(signal, on_crash, SA_ONSTACK);
}

}  // namespace heddle::rt
