#include "worker/controller.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <memory>

#include "execution/context.h"
#include "execution/snapshot.h"
#include "outside/early_reads.h"
#include "outside/trap.h"
#include "worker/channel.h"
#include "worker/search.h"
#include "worker/watchdog.h"

namespace heddle::rt {
namespace {

constexpr size_t kControllerStackBytes = size_t{1} << 20;

int driver_socket;
Request* first_request;
void* controller_stack_pointer;
bool forks_executions;

void execute(Search& search) {
  reset_execution();
  set_watching(true);
  heddle_switch_stack(&controller_stack_pointer, threads[0].stack_pointer);
  set_watching(false);
  search.end_execution();
}

// The raw call, because libc's fork would recycle the control blocks that the fibers borrow.
void execute_in_fork(Search& search) {
  const long child = kernel(SYS_clone, 0, 0, 0, 0, 0);
  if (child < 0) fatal("cannot fork; raise `ulimit -u`");
  if (child == 0) {
    kernel(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    kernel(SYS_close, driver_socket);
    unprotect_snapshot();
    rewind_early_files();
    trap_system_calls();
    start_watchdog();
    execute(search);
    exit_process(0);
  }
  int status = 0;
  kernel(SYS_wait4, child, &status, __WALL, 0);
  if (!search.last_exit()) search.lose_execution(status);
}

void verify_restore() {
  if (!matches_full_copy()) fatal("restoring only the written pages has left a difference");
}

// Returns false if the request has to start over, in which case its result would depend on how far it got.
bool run_executions(Search& search, bool verifies) {
  while (search.begin_execution()) {
    if (forks_executions) {
      execute_in_fork(search);
    } else {
      if (verifies) verify_restore();
      execute(search);
      restore_snapshot();
      if (verifies) verify_restore();
    }
    if (search.last_exit() == Exit::NeedsHosts || search.last_exit() == Exit::NeedsIsolation) return false;
  }
  return true;
}

// After a snapshot among the libraries' constructors, only a fork gets far enough to know the executable's
// sites.
void serve_site_tables() {
  forks_executions = true;
  const Request request{.plan = {.site_tables = true}};
  const auto search = std::make_unique<Search>(request);
  settings.stops_before_main = true;
  search->begin_execution();
  execute_in_fork(*search);
  send_record(driver_socket, Response{.site_tables = search->finish().site_tables});
}

void serve(const Request& request) {
  if (request.plan.executions == 0 && !snapshot_is_restorable()) return serve_site_tables();
  std::string isolated_by = snapshot_is_restorable() ? "" : "a library's constructor";
  cool_snapshot();
  for (;;) {
    forks_executions = request.plan.isolate || !isolated_by.empty();
    const auto search = std::make_unique<Search>(request);
    if (run_executions(*search, request.plan.verify_restore)) {
      Response& response = search->finish();
      response.isolated_by = isolated_by;
      return send_record(driver_socket, response);
    }
    if (search->last_exit() == Exit::NeedsIsolation) {
      isolated_by = search->isolation_cause();
    } else {
      unprotect_snapshot();
      park_hosts(host_count() * 2);
      protect_snapshot();
    }
  }
}

void controller_main() {
  set_watching(false);
  take_snapshot();
  protect_snapshot();
  if (first_request != nullptr) serve(*first_request);
  for (;;) {
    const auto request = std::make_unique<Request>();
    if (!receive_record(driver_socket, *request)) exit_process(0);
    serve(*request);
  }
}

}  // namespace

void start_controller(int socket, Request* first) {
  driver_socket = socket;
  first_request = first;
  char* top = reserve(kControllerStackBytes) + kControllerStackBytes;
  heddle_switch_stack(&threads[0].stack_pointer, prepare_stack(top, controller_main));
}

void return_to_controller() {
  if (self().id != 0) set_thread_pointer(threads[0].control_block);
  void* abandoned = nullptr;
  heddle_switch_stack(&abandoned, controller_stack_pointer);
  __builtin_unreachable();
}

bool controller_forks() { return forks_executions; }

}  // namespace heddle::rt
