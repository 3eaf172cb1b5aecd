#include "worker/scenario_run.h"

#include <algorithm>

#include "kernel/confinement.h"
#include "kernel/private_folder.h"
#include "memory/heap.h"
#include "schedule/scheduler.h"
#include "schedule/waiting.h"
#include "threads/lifecycle.h"
#include "threads/sleep.h"
#include "worker/fingerprint.h"
#include "worker/session.h"
#include "world/conflicts.h"
#include "world/recorder.h"

namespace heddle::rt {
namespace {

void stand_by() {
  sets().enabled.remove(self().id);
  schedule({kNoThread, kNoSite, EventKind::Join});
}

void call_up(ThreadId thread) {
  sets().enabled.add(thread);
  touch(Touch::Enable, thread);
}

}  // namespace

ScenarioRun::ScenarioRun(const Request& request)
    : request_(request), lanes_(request.scenario.threads.size()) {
  const auto append = [&](const std::vector<ScenarioCall>& calls) {
    for (const ScenarioCall& call : calls) script_.push_back(&call);
  };
  append(request.scenario.prefix);
  std::ranges::for_each(request.scenario.threads, append);
  append(request.scenario.suffix);
}

void ScenarioRun::prepare(const SerialOrder* order) {
  order_ = order;
  calls_.assign(script_.size(), {});
  position_ = lanes_running_ = turns_given_ = ticks_ = boundary_step_ = boundary_pauses_ = 0;
  fingerprint_ = 0;
}

void ScenarioRun::run_on(std::span<const HeddleThunk> thunks) {
  thunks_ = thunks;
  for (uint32_t index = 0; index < request_.scenario.prefix.size(); ++index) {
    make_call(index);
    if (calls_[index].status != CallStatus::Returned) conclude({});
  }
  if (request_.plan.fingerprint)
    fingerprint_ = fingerprint_of_globals() + (is_confined() && is_isolated() ? hash_private_folder() : 0);
  run_threads();
  for (size_t index = script_.size() - request_.scenario.suffix.size(); index < script_.size(); ++index) {
    make_call(index);
  }
  conclude({});
}

void ScenarioRun::make_call(uint32_t index) {
  const ScenarioCall& script = *script_[index];
  if (script.thunk >= thunks_.size()) fatal("the scenario is not for this harness");
  if (request_.plan.pause != 0) sleep_until(deadline_after(static_cast<Time>(request_.plan.pause)));
  if (index >= request_.plan.first_gap) {
    if (request_.plan.heap_gap != 0) allocate(request_.plan.heap_gap);
    for (uint32_t drawn = 0; drawn < request_.plan.entropy_gap; ++drawn) process.entropy.next();
  }
  Thread& thread = self();
  Call& call = calls_[index];
  thread.call = static_cast<int32_t>(index);
  call.status = CallStatus::Unfinished;
  call.thread = thread.id;
  thunks_[script.thunk](reinterpret_cast<const unsigned char*>(script.arguments.data()),
                        script.arguments.size());
  if (call.begin == 0) begin_call();
  if (call.end == 0) end_call();
  if (call.status == CallStatus::Unfinished) call.status = CallStatus::Returned;
  thread.call = -1;
}

void ScenarioRun::run_threads() {
  uint32_t first = request_.scenario.prefix.size();
  for (size_t index = 0; index < lanes_.size(); ++index) {
    const auto routine = [](void* lane) -> void* {
      settings.scenario->run_lane(*static_cast<Lane*>(lane));
      return nullptr;
    };
    const uint32_t end = first + request_.scenario.threads[index].size();
    lanes_[index] = {first, end, spawn(routine, &lanes_[index]).id};
    if (order_ != nullptr && first < end) sets().enabled.remove(lanes_[index].thread);
    first = end;
  }
  lanes_running_ = lanes_.size();
  if (order_ != nullptr && !give_next_turn() && first > request_.scenario.prefix.size()) conclude({});
  if (lanes_running_ > 0) stand_by();
  for (const Lane& lane : lanes_) join(threads[lane.thread]);
}

void ScenarioRun::run_lane(Lane& lane) {
  while (lane.next < lane.end) {
    if (order_ != nullptr && !lane.has_turn) stand_by();
    make_call(lane.next++);
    if (order_ == nullptr) continue;

    lane.has_turn = false;
    // With a stuck call about, the next turn waits until that one has got as far as it can.
    if (--turns_given_ > 0 || give_next_turn()) continue;
    if (std::ranges::any_of(lanes_, [](const Lane& other) { return other.next < other.end; })) conclude({});
  }
  if (--lanes_running_ == 0) call_up(0);
}

bool ScenarioRun::give_next_turn() {
  while (position_ < order_->size()) {
    const uint16_t index = (*order_)[position_++];
    if (index >= lanes_.size()) fatal("the serial order is not for this scenario");
    Lane& lane = lanes_[index];
    if (lane.has_turn || lane.next == lane.end) continue;
    lane.has_turn = true;
    ++turns_given_;
    call_up(lane.thread);
    note_boundary();
    return true;
  }
  return false;
}

bool ScenarioRun::pass_over_stuck_calls() {
  if (order_ == nullptr || lanes_running_ == 0 || !give_next_turn()) return false;
  touch(Touch::Everything);
  for (Call& call : calls_) call.was_stuck |= call.status == CallStatus::Unfinished;
  return true;
}

void ScenarioRun::note_boundary() {
  run.progress.note(true);
  boundary_step_ = run.steps;
  boundary_pauses_ = run.pauses;
}

bool ScenarioRun::has_stalled() const {
  constexpr uint64_t kLongCall = 300'000;
  return run.pauses - boundary_pauses_ > 8 * settings.idle_limit ||
         run.steps - boundary_step_ > std::max(kLongCall, 8 * settings.idle_limit);
}

void ScenarioRun::begin_call() {
  Thread& thread = self();
  if (thread.call_starting) return;
  record(EventKind::CallBegin, 0, kNoSite, thread.call);
  note_boundary();
  thread.call_starting = true;
  if (thread.id == 0 || order_ != nullptr) stamp_begin(thread);
}

void ScenarioRun::stamp_begin(Thread& thread) {
  thread.call_starting = false;
  calls_[thread.call].begin = ++ticks_;
  touch(Touch::CallBegin);
}

void ScenarioRun::end_call() {
  // A call without any scheduling point still has to be ordered among the others.
  if (self().call_starting) schedule({0, kNoSite, EventKind::CallEnd});
  current_call().end = ++ticks_;
  touch(Touch::CallEnd);
  record(EventKind::CallEnd, 0, kNoSite, self().call);
  note_boundary();
}

std::span<const ScenarioRun::Call> ScenarioRun::finish() {
  for (Call& call : calls_) {
    if (call.status != CallStatus::Unfinished) continue;
    if (call.begin == 0) call.begin = ticks_ + 1;
    call.end = UINT32_MAX;
  }
  return calls_;
}

void stamp_call_begin(Thread& thread) { settings.scenario->stamp_begin(thread); }
bool scenario_has_stalled() { return settings.scenario->has_stalled(); }
bool pass_over_stuck_calls() { return settings.scenario->pass_over_stuck_calls(); }

}  // namespace heddle::rt
