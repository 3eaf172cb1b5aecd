#include "oracle/crashes.h"

#include <csignal>
#include <string_view>

#include "execution/context.h"
#include "execution/layout.h"
#include "execution/output.h"
#include "execution/recorder.h"
#include "execution/snapshot.h"
#include "support/modules.h"
#include "support/text.h"
#include "worker/session.h"

namespace heddle::rt {

struct ThrowRecord {
  const void* exception;
  std::span<const SiteId> stack;
};

namespace {

constexpr uintptr_t kNullPages = 64 << 10;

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

void on_crash(int signal, siginfo_t* info, void* context) {
  if (signal == SIGSEGV && info->si_code == SEGV_ACCERR) {
    if (note_first_write(address_of(info->si_addr))) return;
    if (is_thread_pointer_fault(address_of(info->si_addr))) {
      // Between executions it is the runtime's own use of libc, which may go on.
      return_thread_pointer();
      return require_own_registers();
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

std::string_view last_line_after(std::string_view text, std::string_view marker) {
  const size_t at = text.rfind(marker);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + marker.size());
  return text.substr(0, text.find('\n'));
}

// Only the C++ library can name an exception, and its terminate handler has just done so.
Text describe_escaped_exception(std::string_view output) {
  Text text;
  if (const auto type = last_line_after(output, "terminate called after throwing an instance of '");
      !type.empty()) {
    text << type.substr(0, type.size() - 1);
    if (const auto what = last_line_after(output, "\n  what():  "); !what.empty()) text << ": " << what;
    return text;
  }
  return text << last_line_after(output, "terminating due to uncaught exception of type ");
}

std::string_view last_line(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  return text.substr(text.rfind('\n') + 1);
}

}  // namespace

void provide_signal_stack() {
  constexpr size_t kBytes = size_t{256} << 10;
  const stack_t stack{reserve(kBytes), 0, kBytes};
  kernel(SYS_sigaltstack, &stack, 0);
}

void catch_crashes() {
  provide_signal_stack();
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP})
    handle_signal(signal, on_crash, SA_ONSTACK);
}

void note_throw(const void* exception) {
  const ThrowRecord*& last = extras_of(self()).last_throw;
  // `throw;` keeps the place of the first throw. Only an immediately reused block could be mistaken for it.
  if (last != nullptr && last->exception == exception) return;
  last = new (scratch.allocate<ThrowRecord>()) ThrowRecord{exception, stack_of(self(), caller_site())};
  record(EventKind::Throw, 0, caller_site());
}

void abort_program(bool called_by_program) {
  reach_snapshot();
  const std::string_view output = called_by_program || !is_worker() ? "" : captured_output();
  const Text exception = describe_escaped_exception(output);
  if (!std::string_view(exception).empty()) {
    Conclusion details{.status = SIGABRT};
    if (const ThrowRecord* thrown = extras_of(self()).last_throw) details.stack = thrown->stack;
    fail(Ending::Exception, caller_site(), exception, details);
  }
  // A library that aborts has usually said why.
  const std::string_view reason = last_line(output);
  fail(Ending::Assertion, caller_site(), reason.empty() ? "abort" : reason, {.status = SIGABRT});
}

void fail_assertion(const char* condition) {
  fail(Ending::Assertion, caller_site(), Text() << "assertion failed: " << condition, {.status = SIGABRT});
}

}  // namespace heddle::rt
