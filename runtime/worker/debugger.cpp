#include "worker/debugger.h"

#include <fcntl.h>

#include <array>
#include <climits>
#include <string>

#include "base/arch/x86_64/machine.h"
#include "base/modules.h"
#include "schedule/context.h"
#include "worker/channel.h"

// What a debugger's script reads and sets.
#pragma GCC visibility push(default)
extern "C" {
volatile uint32_t __heddle_step;
volatile uint32_t __heddle_thread;
volatile uint32_t __heddle_pause_at_step = UINT32_MAX;
volatile uint32_t __heddle_pause_at_switch;
volatile uint32_t __heddle_thread_id;  // The kernel's, of the thread that failed.

volatile uint32_t __heddle_has_script;  // Then it stops at __heddle_on_pause, and needs no signal.

// For it to stop at.
[[gnu::noinline]] void __heddle_on_pause() { asm volatile("nop" : : : "memory"); }
[[gnu::noinline]] void __heddle_on_start() { asm volatile("" : : : "memory"); }
[[gnu::noinline]] void __heddle_on_failure(const char* message, size_t size) {
  asm volatile("" : : "r"(message), "r"(size) : "memory");
}
}
#pragma GCC visibility pop

namespace heddle::rt {
namespace {

uint64_t events_shown;

// A debugger stops even for a signal that is ignored, and without one nothing happens.
void pause_in_debugger() {
  if (__heddle_has_script != 0) return __heddle_on_pause();
  const KernelSignalAction ignore{.handler = reinterpret_cast<void*>(SIG_IGN)};
  KernelSignalAction before{};
  kernel(SYS_rt_sigaction, SIGTRAP, &ignore, &before, sizeof ignore.mask);
  kernel(SYS_tkill, kernel(SYS_gettid), SIGTRAP);
  kernel(SYS_rt_sigaction, SIGTRAP, &before, 0, sizeof before.mask);
}

bool receive_session(int descriptor) {
  debug_session = new DebugSession;
  const bool received = descriptor >= 0 && receive_record(descriptor, *debug_session);
  kernel(SYS_close, descriptor);
  if (received && !debug_session->directory.empty()) kernel(SYS_chdir, debug_session->directory.c_str());
  return received;
}

// The runtime lies in lib/heddle.
std::string heddle_command() {
  Dl_info library{};
  dladdr(&events_shown, &library);
  const std::string_view path = library.dli_fname;
  return std::string(path.substr(0, path.rfind('/') + 1)) + "../../bin/heddle";
}

}  // namespace

void load_session(const char* path) {
  if (!receive_session(static_cast<int>(kernel(SYS_open, path, O_RDONLY | O_CLOEXEC)))) {
    fatal("cannot read the file that HEDDLE_SESSION names");
  }
}

void load_session_of_schedule(const char* path, char** environment) {
  std::array<char, PATH_MAX> program{};
  kernel(SYS_readlink, "/proc/self/exe", program.data(), program.size() - 1);
  const std::string command = heddle_command();
  const std::string schedule = (*path == '/' ? "" : "./") + std::string(path);
  const std::array<const char*, 6> words = {command.c_str(), "replay",       schedule.c_str(),
                                            "--session-for", program.data(), nullptr};
  std::array<int, 2> ends{};
  kernel(SYS_pipe2, ends.data(), O_CLOEXEC);
  const long child = kernel(SYS_fork);
  if (child == 0) {
    kernel(SYS_dup2, ends[1], 1);
    kernel(SYS_execve, words[0], words.data(), environment);
    fatal("cannot run " + command);
  }
  kernel(SYS_close, ends[1]);
  const bool received = receive_session(ends[0]);
  if (child > 0) kernel(SYS_wait4, child, 0, 0, 0);
  if (!received) fatal("cannot follow the schedule that HEDDLE_SCHEDULE names");
}

void apply_session_arguments(int& count, char**& words) {
  if (debug_session == nullptr) return;
  __heddle_on_start();
  count = static_cast<int>(debug_session->arguments.size());
  words = (new std::vector<char*>(count + 2))->data();
  for (int index = 0; index < count; ++index) words[index] = debug_session->arguments[index].data();
}

void show_failure_to_debugger(const Conclusion& how) {
  __heddle_step = run.steps;
  __heddle_thread = how.thread;
  __heddle_thread_id = kernel_id_of(how.thread);
  if (debug_session != nullptr)
    print(debug_session->fault_event == kNoFaultEvent && !debug_session->message.empty()
              ? debug_session->message
              : how.message);
  __heddle_on_failure(how.message.data(), how.message.size());
}

void show_to_debugger(const Event& event) {
  if (debug_session == nullptr) return;
  const bool is_fault = events_shown++ == debug_session->fault_event;
  // Without a site, none of the program's code is on the stack.
  if (event.site == kNoSite && !is_fault) return;
  const bool switched = event.thread != __heddle_thread;
  __heddle_thread = event.thread;
  __heddle_step = event.step;
  if (!is_fault && event.step < __heddle_pause_at_step && !(switched && __heddle_pause_at_switch != 0))
    return;
  if (is_fault) print(debug_session->message);
  pause_in_debugger();
}

}  // namespace heddle::rt
