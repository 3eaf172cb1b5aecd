#include "worker/explore.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdio>
#include <optional>

#include "base/text.h"
#include "entry/intercept.h"
#include "memory/heap.h"
#include "schedule/clock.h"
#include "schedule/context.h"
#include "worker/channel.h"
#include "worker/search.h"
#include "worker/session.h"

namespace heddle::rt {
namespace {

constexpr uint32_t kConfirmedIdleLimit = 5'000'000;

struct FoundFailure {
  std::string message;
  std::vector<Choice> choices;
};

Response ask(int socket, const Request& request) {
  send_record(socket, request);
  Response response;
  if (!receive_record(socket, response)) fatal("heddle::explore has lost its worker");
  return response;
}

Request replay_of(Request request, const std::vector<Choice>& choices) {
  request.plan.strategy = StrategyKind::Replay;
  request.plan.executions = 1;
  request.plan.choices = choices;
  request.plan.idle_limit = kConfirmedIdleLimit;
  return request;
}

std::optional<FoundFailure> first_failure(int socket, Request& request, const Response& response) {
  for (const Outcome& outcome : response.outcomes) {
    if (outcome.ending == Ending::Completed || is_watchdog(outcome)) continue;
    if (ask(socket, replay_of(request, outcome.choices)).outcomes.front().ending == outcome.ending) {
      return FoundFailure{outcome.message, outcome.choices};
    }
    request.plan.idle_limit = kConfirmedIdleLimit;
  }
  if (response.races.empty()) return std::nullopt;
  const Race& race = response.races.front();
  return FoundFailure{
      "data race between " + site_position(race.earlier.site) + " and " + site_position(race.later.site),
      race.choices};
}

// Leaves in `request` the points that the failure's choices go with.
std::optional<FoundFailure> search_for_failure(int socket, Request& request, uint64_t executions) {
  for (uint64_t made = 0, round = 16; made < executions; made += round, round *= 2) {
    request.plan.executions = std::min(round, executions - made);
    request.plan.seed = mix(request.plan.seed, made);
    const Response response = ask(socket, request);
    if (auto failure = first_failure(socket, request, response)) return failure;
    request.plan.points.insert(request.plan.points.end(), response.new_points.begin(),
                               response.new_points.end());
  }
  return std::nullopt;
}

[[noreturn]] void work_on(int socket, int (*body)(void*), void* context) {
  kernel(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
  become_forked_worker(socket);
  if (body(context) == 0) fail(Ending::Assertion, caller_site(), "the body returned false");
  conclude({});
}

}  // namespace

bool explore(int (*body)(void*), void* context, uint64_t executions, uint64_t seed) {
  if (!is_direct()) return body(context) != 0;
  if (self().id != 0 || run.threads_alive > 1 || uses_kernel_threads()) {
    fatal("heddle::explore must be called from the main thread while no other runs");
  }
  // The worker and this process start the body from the same state.
  (void)std::fflush(nullptr);
  reach_snapshot();
  freeze_heap();
  process.skipped_time = now();
  reset_execution();

  int sockets[2];
  if (kernel(SYS_socketpair, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
    fatal("cannot make a socket");
  const long worker = kernel(SYS_clone, 0, 0, 0, 0, 0);
  if (worker < 0) fatal("cannot fork; raise `ulimit -u`");
  kernel(SYS_close, sockets[worker == 0 ? 0 : 1]);
  if (worker == 0) work_on(sockets[1], body, context);

  Hello hello;
  if (!receive_record(sockets[0], hello)) fatal("heddle::explore has lost its worker");
  Request request{.plan = {.seed = seed, .memory_model = MemoryModel::Cxx, .simulate_kernel = false}};
  const std::optional<FoundFailure> failure = search_for_failure(sockets[0], request, executions);
  kernel(SYS_close, sockets[0]);
  kernel(SYS_wait4, worker, 0, __WALL, 0);
  if (!failure) return body(context) != 0;

  print(Text() << failure->message << "; running that schedule now. `heddle run` explains it.");
  request = replay_of(request, failure->choices);
  Search replay(request);
  replay.begin_execution();
  reset_execution();
  body(context);
  run.races_possible = false;
  return false;
}

HEDDLE_INTERCEPT(int, __heddle_explore, int (*body)(void*), void* context, uint64_t executions,
                 uint64_t seed) {
  return explore(body, context, executions, seed) ? 1 : 0;
}

}  // namespace heddle::rt
