#include "worker/scenario_run.h"

#include <algorithm>
#include <memory>

#include "kernel/confinement.h"
#include "kernel/private_folder.h"
#include "kernel/simulated/kernel.h"
#include "memory/happens_before.h"
#include "memory/heap.h"
#include "schedule/choices.h"
#include "schedule/scheduler.h"
#include "schedule/waiting.h"
#include "threads/lifecycle.h"
#include "threads/sleep.h"
#include "worker/fingerprint.h"
#include "worker/session.h"
#include "world/conflicts.h"
#include "world/recorder.h"

namespace heddle::rt {

// The calls that one of the scenario's threads has yet to make.
struct Lane {
  uint32_t next = 0;
  uint32_t end = 0;
  ThreadId thread = 0;
  bool has_turn = false;
};

struct ScenarioProgress {
  std::span<const HeddleThunk> thunks;
  std::span<CallState> calls;
  std::span<Lane> lanes;
  uint32_t prefix_calls = 0;
  uint32_t position = 0;  // In the serial order.
  uint32_t lanes_running = 0;
  uint32_t turns_given = 0;  // And not yet used up.
  uint32_t ticks = 0;
  uint32_t boundary_step = 0;
  uint32_t boundary_pauses = 0;
  uint64_t fingerprint = 0;
  bool acts_between_calls = false;  // A thread has, in a way that another could come in the middle of.
};

namespace {

const Request& request() { return settings.scenario->request; }
const SerialOrder* order() { return settings.scenario->order; }

ScenarioProgress& progress() {
  if (run.scenario == nullptr) run.scenario = scratch.make<ScenarioProgress>();
  return *run.scenario;
}

// The scenario that made the snapshot may have had another number of them.
std::span<CallState> call_states() {
  std::span<CallState>& calls = progress().calls;
  if (const size_t count = settings.scenario->calls.size(); calls.size() != count) [[unlikely]] {
    auto* resized = scratch.allocate<CallState>(count);
    std::uninitialized_default_construct_n(resized, count);
    std::copy_n(calls.begin(), std::min(calls.size(), count), resized);
    calls = {resized, count};
  }
  return calls;
}

void park() {
  sets().enabled.remove(self().id);
  schedule({kNoThread, kNoSite, EventKind::Join});
}

void unpark(ThreadId thread) {
  sets().enabled.add(thread);
  touch(Touch::Enable, thread);
}

void note_boundary() {
  run.progress.note(true);
  progress().boundary_step = run.steps;
  progress().boundary_pauses = run.pauses;
}

void leave_call() { current_call().left_at_step = run.steps; }

// Arguments are built before a call begins, and results are destroyed after it has ended.
void note_steps_between_calls() {
  progress().acts_between_calls |= self().id != 0 && current_call().left_at_step != run.steps;
}

// The class may keep a pointer to a text among them, which has to outlive the request.
std::span<const unsigned char> arguments_of(const ScenarioCall& call) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(call.arguments.data());
  const size_t size = call.arguments.size();
  if (!run.in_setup) return {bytes, size};
  return {std::copy_n(bytes, size + 1, scratch.allocate<unsigned char>(size + 1)) - size - 1, size};
}

void make_call(uint32_t index) {
  if (request().plan.pause != 0) sleep_until(deadline_after(static_cast<Time>(request().plan.pause)));
  if (index >= request().plan.first_gap) {
    if (request().plan.heap_gap != 0) allocate(request().plan.heap_gap);
    for (uint32_t drawn = 0; drawn < request().plan.entropy_gap; ++drawn) process.entropy.next();
  }
  const ScenarioCall& call = *settings.scenario->calls[index];
  Thread& thread = self();
  thread.call = static_cast<int32_t>(index);
  current_call().status = CallStatus::Unfinished;
  current_call().thread = thread.id;
  const std::span<const unsigned char> arguments = arguments_of(call);
  leave_call();
  thunk_at(call.thunk)(arguments.data(), arguments.size());
  if (current_call().begin == 0) begin_call();
  if (current_call().end == 0) end_call();
  note_steps_between_calls();
  if (current_call().status == CallStatus::Unfinished) current_call().status = CallStatus::Returned;
  thread.call = -1;
}

void await_call(CallState& call) {
  schedule({address_of(&call), kNoSite, EventKind::Acquire});
  Sync& sync = sync_at(&call);
  touch(Touch::Read, &call);
  while (!call.is_announced) wait_on(sync, {});
  acquire(sync);
  record(EventKind::Acquire, address_of(&call), kNoSite);
}

void announce_end(CallState& call) {
  schedule({address_of(&call), kNoSite, EventKind::Release});
  Sync& sync = sync_at(&call);
  call.is_announced = true;
  touch(Touch::Write, &call);
  record(EventKind::Release, address_of(&call), kNoSite);
  release(sync);
  wake(sync);
}

void make_call_in_turn(uint32_t index) {
  const std::vector<bool>& is_awaited = settings.scenario->is_awaited;
  if (is_awaited.empty()) return make_call(index);
  for (const uint32_t earlier : settings.scenario->calls[index]->after) await_call(call_states()[earlier]);
  make_call(index);
  if (is_awaited[index]) announce_end(call_states()[index]);
}

bool give_next_turn() {
  ScenarioProgress& state = progress();
  while (state.position < order()->size()) {
    const uint16_t index = (*order())[state.position++];
    if (index >= state.lanes.size()) fatal("the serial order is not for this scenario");
    Lane& lane = state.lanes[index];
    if (lane.has_turn || lane.next == lane.end) continue;
    lane.has_turn = true;
    ++state.turns_given;
    unpark(lane.thread);
    note_boundary();
    return true;
  }
  return false;
}

void* run_lane(void* argument) {
  Lane& lane = *static_cast<Lane*>(argument);
  ScenarioProgress& state = progress();
  while (lane.next < lane.end) {
    if (order() != nullptr && !lane.has_turn) park();
    make_call_in_turn(lane.next++);
    if (order() == nullptr) continue;

    lane.has_turn = false;
    // With a stuck call about, the next turn waits until that one has got as far as it can.
    if (--state.turns_given > 0 || give_next_turn()) continue;
    if (std::ranges::any_of(state.lanes, [](const Lane& other) { return other.next < other.end; }))
      conclude({});
  }
  state.acts_between_calls |= has_work_at_end(self());
  if (--state.lanes_running == 0) unpark(0);
  return nullptr;
}

void run_prefix() {
  for (uint32_t index = 0;; ++index) {
    if (run.in_setup && index == settings.scenario->setup_calls) end_setup();
    if (index == request().scenario.prefix.size()) return;
    ++progress().prefix_calls;
    make_call(index);
    if (call_states()[index].status != CallStatus::Returned) conclude({});
  }
}

void run_threads() {
  const EncodedScenario& scenario = request().scenario;
  ScenarioProgress& state = progress();
  state.lanes = {scratch.allocate<Lane>(scenario.threads.size()), scenario.threads.size()};
  uint32_t first = scenario.prefix.size();
  for (size_t index = 0; index < state.lanes.size(); ++index) {
    Lane& lane = state.lanes[index];
    const uint32_t end = first + scenario.threads[index].size();
    lane = {first, end, spawn(run_lane, &lane).id};
    if (order() != nullptr && first < end) sets().enabled.remove(lane.thread);
    first = end;
  }
  state.lanes_running = state.lanes.size();
  if (order() != nullptr && !give_next_turn() && first > scenario.prefix.size()) conclude({});
  if (state.lanes_running > 0) park();
  for (const Lane& lane : state.lanes) join(threads[lane.thread]);
}

uint64_t hash_of_files() {
  if (settings.simulates_kernel) return simulated::hash_of_private_files();
  return is_confined() && is_isolated() ? hash_private_folder() : 0;
}

void run_suffix() {
  const std::span<CallState> calls = call_states().last(request().scenario.suffix.size());
  run.is_alone_in_suffix = run.has_joined_all() && !settings.strategy_sees_setup;
  if (request().plan.untraced_suffix && settings.recorder != nullptr) {
    settings.recorder->settle_write();
    for (Thread& thread : std::span(threads, run.slots_used)) thread.attention &= ~kTraced;
  }
  SuffixCache& cache = settings.scenario->suffixes;
  if (cache.look_up(calls, progress().ticks)) return;
  for (const CallState& call : calls) make_call(&call - call_states().data());
  cache.add(calls);
}

}  // namespace

ScenarioRun::ScenarioRun(const Request& request)
    : request(request), setup_calls(request.scenario.prefix.size()) {
  const auto append = [&](const std::vector<ScenarioCall>& part) {
    for (const ScenarioCall& call : part) calls.push_back(&call);
  };
  append(request.scenario.prefix);
  std::ranges::for_each(request.scenario.threads, append);
  append(request.scenario.suffix);
  for (const ScenarioCall* call : calls) {
    for (const uint32_t earlier : call->after) {
      if (earlier >= calls.size()) fatal("a call waits for one that the scenario lacks");
      is_awaited.resize(calls.size());
      is_awaited[earlier] = true;
    }
  }
  if (request.plan.trace) setup_calls = std::min(setup_calls, request.plan.untraced_calls);
}

void run_scenario(std::span<const HeddleThunk> thunks) {
  progress().thunks = thunks;
  run_prefix();
  if (request().plan.fingerprint) progress().fingerprint = fingerprint_of_globals() + hash_of_files();
  run_threads();
  run_suffix();
  conclude({});
}

HeddleThunk thunk_at(size_t index) {
  if (index >= progress().thunks.size()) fatal("the scenario is not for this harness");
  return progress().thunks[index];
}

void begin_call() {
  Thread& thread = self();
  if (thread.call_starting) return;
  note_steps_between_calls();
  record(EventKind::CallBegin, 0, kNoSite, thread.call);
  note_boundary();
  thread.call_starting = true;
  if (thread.id == 0 || order() != nullptr) stamp_call_begin(thread);
}

void stamp_call_begin(Thread& thread) {
  thread.call_starting = false;
  call_states()[thread.call].begin = ++progress().ticks;
  touch(Touch::CallBegin);
}

void end_call() {
  // A call without any scheduling point still has to be ordered among the others.
  if (self().call_starting) schedule({0, kNoSite, EventKind::CallEnd});
  current_call().end = ++progress().ticks;
  touch(Touch::CallEnd);
  record(EventKind::CallEnd, 0, kNoSite, self().call);
  note_boundary();
  leave_call();
}

CallState& current_call() { return call_states()[self().call]; }

PrefixProgress prefix_progress() {
  if (run.scenario == nullptr) return {};
  const uint32_t calls = progress().prefix_calls;
  return {calls, calls > 0 && call_states()[calls - 1].status != CallStatus::Returned};
}

bool pass_over_stuck_calls() {
  if (order() == nullptr || progress().lanes_running == 0 || !give_next_turn()) return false;
  touch(Touch::Everything);
  for (CallState& call : call_states()) call.was_stuck |= call.status == CallStatus::Unfinished;
  return true;
}

bool scenario_has_stalled() {
  return run.pauses - progress().boundary_pauses > 8 * settings.idle_limit ||
         run.steps - progress().boundary_step > std::max(request().plan.call_limit, 8 * settings.idle_limit);
}

std::span<const CallState> finish_calls() {
  for (CallState& call : call_states()) {
    if (call.status != CallStatus::Unfinished) continue;
    if (call.begin == 0) call.begin = progress().ticks + 1;
    call.end = UINT32_MAX;
  }
  return call_states();
}

bool has_run_serially() {
  const auto ran_alone = [](const CallState& call) { return call.end == call.begin + 1; };
  return !progress().acts_between_calls && std::ranges::all_of(call_states(), ran_alone);
}

uint64_t prefix_fingerprint() { return progress().fingerprint; }

}  // namespace heddle::rt
