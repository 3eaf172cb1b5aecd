#include "worker/controller.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <memory>

#include "kernel/confinement.h"
#include "kernel/early_reads.h"
#include "kernel/private_folder.h"
#include "kernel/trap.h"
#include "schedule/context.h"
#include "worker/channel.h"
#include "worker/search.h"
#include "worker/snapshot.h"
#include "worker/stall_timer.h"

namespace heddle::rt {
namespace {

constexpr size_t kControllerStackBytes = size_t{1} << 20;

int driver_socket;
Request* first_request;
void* controller_stack_pointer;
bool forks_executions;
bool needs_own_registers;

void execute(Search& search, bool bare = false) {
  reset_execution();
  set_watching(true);
  settings.switches_bare = bare;
  if (bare) {
    withdraw_thread_pointer();
    heddle_switch_bare_stack(&controller_stack_pointer, &threads[0].stack_pointer);
    // A library without instrumentation has changed it unannounced.
    if (!is_default_floating_point_control(floating_point_control()))
      conclusion = {.exit = Exit::NeedsRegisters};
  } else {
    heddle_switch_stack(&controller_stack_pointer, threads[0].stack_pointer);
  }
  settings.switches_bare = false;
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
    start_stall_timer();
    execute(search);
    exit_process(0);
  }
  int status = 0;
  kernel(SYS_wait4, child, &status, __WALL, 0);
  // Only a forked execution can have changed it.
  if (is_confined()) empty_private_folder();
  if (!search.last_exit()) search.lose_execution(status);
}

void verify_restore() {
  if (!matches_full_copy()) fatal("restoring only the written pages has left a difference");
}

// Returns false if the request has to start over, in which case its result would depend on how far it got.
bool run_executions(Search& search, const Plan& plan) {
  const bool verifies = plan.verify_restore;
  // A finding is confirmed by a single execution, and so always with full switches.
  const bool bare = !needs_own_registers && plan.executions > 1 && !plan.trace;
  while (search.begin_execution()) {
    if (forks_executions) {
      execute_in_fork(search);
    } else {
      if (verifies) verify_restore();
      execute(search, bare);
      restore_snapshot();
      if (verifies) verify_restore();
    }
    if (search.last_exit() > Exit::Pruned) return false;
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
    const bool is_done = run_executions(*search, request.plan);
    return_thread_pointer();
    if (is_done) {
      Response& response = search->finish();
      response.isolated_by = isolated_by;
      return send_record(driver_socket, response);
    }
    if (search->last_exit() == Exit::NeedsIsolation) {
      isolated_by = search->isolation_cause();
    } else if (search->last_exit() == Exit::NeedsRegisters) {
      needs_own_registers = true;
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
  needs_own_registers =
      !is_default_floating_point_control(floating_point_control_of(threads[0].stack_pointer));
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
  void* abandoned = nullptr;
  if (settings.switches_bare) heddle_switch_bare_stack(&abandoned, &controller_stack_pointer);
  if (self().id != 0) set_thread_pointer(threads[0].control_block);
  heddle_switch_stack(&abandoned, controller_stack_pointer);
  __builtin_unreachable();
}

bool controller_forks() { return forks_executions; }

}  // namespace heddle::rt
