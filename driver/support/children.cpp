#include "support/children.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <thread>
#include <utility>

#include "llvm/Support/raw_ostream.h"
#include "support/error.h"
#include "support/files.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace heddle {
namespace {

// Then the result's file holds the message.
constexpr int kWorkThrew = 3;

[[noreturn]] void run_child(const std::function<std::string()>& work, int result) {
  // The compilers that it starts are in its group, and end with it.
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
  int status = 0;
  std::string bytes;
  try {
    bytes = work();
  } catch (const std::exception& error) {
    bytes = error.what();
    status = kWorkThrew;
  }
  llvm::raw_fd_ostream(result, /*shouldClose=*/false) << bytes;
  _exit(status);
}

bool has_ended(pid_t pid) {
  siginfo_t state{};
  return waitid(P_PID, static_cast<id_t>(pid), &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid != 0;
}

}  // namespace

Children::~Children() {
  for (const Child& child : children_) {
    kill(-child.pid, SIGKILL);
    waitpid(child.pid, nullptr, 0);
    close(child.result);
  }
}

void Children::start(size_t task, const std::function<std::string()>& work) {
  const int result = memfd_create("heddle-result", MFD_CLOEXEC);
  std::fflush(nullptr);
  const pid_t pid = result < 0 ? -1 : fork();
  if (pid < 0) throw Error(concat("cannot start a process: ", std::strerror(errno)));
  if (pid == 0) run_child(work, result);
  setpgid(pid, pid);
  children_.push_back({task, pid, result});
}

void Children::interrupt() {
  for (Child& child : children_) {
    if (!std::exchange(child.was_interrupted, true)) kill(-child.pid, SIGINT);
  }
}

ChildResult Children::wait() {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    if (interrupted()) interrupt();
    const auto ended = std::ranges::find_if(children_, has_ended, &Child::pid);
    if (ended == children_.end()) continue;
    const Child child = *ended;
    children_.erase(ended);
    return collect(child);
  }
}

ChildResult Children::collect(const Child& child) {
  kill(-child.pid, SIGKILL);
  int status = 0;
  while (waitpid(child.pid, &status, 0) < 0 && errno == EINTR) continue;
  std::string bytes = read_file(concat("/proc/self/fd/", child.result));
  close(child.result);
  if (WIFSIGNALED(status)) {
    return {child.task, std::nullopt,
            WTERMSIG(status) == SIGALRM ? "it did not end in time"
                                        : concat("its process died: ", strsignal(WTERMSIG(status)))};
  }
  if (WEXITSTATUS(status) == 0) return {child.task, std::move(bytes), ""};
  return {
      child.task, std::nullopt,
      WEXITSTATUS(status) == kWorkThrew ? bytes : concat("its process exited with ", WEXITSTATUS(status))};
}

void limit_child_time(double seconds) { alarm(static_cast<unsigned>(std::min(seconds, 1e9)) + 1); }

}  // namespace heddle
