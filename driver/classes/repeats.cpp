#include "classes/repeats.h"

#include <algorithm>

#include "classes/examine.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr uint32_t kMostRounds = 300;
constexpr uint64_t kKeysOfARound = 64;
constexpr uint64_t kRoundsEventLimit = 1'000'000;
constexpr uint64_t kRoundsTraceLimit = 100'000;

// A key of C, as a pointer and a length.
bool is_bytes(const Type& type) {
  return type.purpose == Purpose::Buffer && !type.forms.front().parts.empty() &&
         type.forms.front().parts.front().kind == TypeKind::Character;
}

void count_in_bytes(const Operation& operation, uint32_t round, Step& step) {
  constexpr uint32_t kLetters = 26;
  for (Value& letter : step.arguments.front().parts) {
    letter.number = 'a' + (round % kLetters);
    round /= kLetters;
  }
  if (step.arguments.size() < 2 || operation.parameters[1].type.purpose != Purpose::Length) return;
  const std::vector<Form>& lengths = operation.parameters[1].type.forms;
  step.arguments[1].number = std::ranges::max_element(lengths, {}, &Form::length) - lengths.begin();
}

bool can_count(const Type& type) {
  if (is_bytes(type)) return true;
  const bool is_free = type.purpose == Purpose::Key || type.purpose == Purpose::Payload;
  return is_free && (type.kind == TypeKind::String || (type.kind == TypeKind::Integer && type.bits >= 16));
}

}  // namespace

Step Repeat::in_round(const ClassModel& model, uint32_t round) const {
  Step step = call;
  if (keys == Keys::Same) return step;
  Value& value = step.arguments.front();
  const Operation& operation = model.operations[call.operation];
  if (is_bytes(operation.parameters.front().type)) {
    count_in_bytes(operation, round, step);
  } else if (operation.parameters.front().type.kind == TypeKind::String) {
    value.text = concat('k', round + 1);
  } else {
    // The sum of two digits has a peak, and no two rounds get the same key.
    const uint64_t bits = derive_seed(round, 0);
    value.number = keys == Keys::Counted
                       ? round + 1
                       : static_cast<int64_t>((round * kKeysOfARound) + (bits % 8) + ((bits / 8) % 8));
  }
  return step;
}

std::vector<Repeat> repeats_of(const ClassModel& model, const Step& call) {
  const Operation& operation = model.operations[call.operation];
  if (operation.kind != OperationKind::Method || operation.protocol.use == HandleUse::Ends ||
      operation.protocol.may_free_object || calls_back(model, call))
    return {};
  if (call.arguments.empty() || !can_count(operation.parameters.front().type)) return {{call, Keys::Same}};
  const Type& type = operation.parameters.front().type;
  if (type.kind == TypeKind::String || type.purpose != Purpose::Key) return {{call, Keys::Counted}};
  return {{call, Keys::Counted}, {call, Keys::Uneven}};
}

CallPaths run_rounds(const ClassUnderTest& subject, Worker& worker, Scenario state, const Repeat& repeat) {
  const auto first = static_cast<uint32_t>(state.prefix.size());
  const StepId first_id = state.next_id();
  for (uint32_t round = 0; round < kMostRounds; ++round)
    state.prefix.emplace_back(repeat.in_round(subject.model(), round)).id = first_id + round;
  return trace_calls(subject, worker, state, first);
}

CallPaths trace_calls(const ClassUnderTest& subject, Worker& worker, const Scenario& state, uint32_t first) {
  Request request = replay_of({subject.plan(0), encode(subject.model(), state), {}}, {});
  request.scenario.suffix.clear();
  request.plan.disturb = request.plan.obstruction_free = false;
  request.plan.event_limit = std::min(request.plan.event_limit, kRoundsEventLimit);
  request.plan.trace = true;
  request.plan.trace_limit = kRoundsTraceLimit;
  request.plan.untraced_calls = first;
  const Response response = worker.run(request);

  CallPaths rounds = {{}, work_of(response)};
  const Trace& trace = response.trace;
  std::vector<SiteId> sites;
  for (const Event& event :
       std::span(trace.events).first(trace.dropped > 0 ? trace.gap_at : trace.events.size())) {
    if (event.thread != 0) continue;
    if (event.kind == EventKind::CallBegin) {
      sites.clear();
    } else if (event.kind != EventKind::CallEnd) {
      sites.push_back(event.site);
    } else if (event.value >= first &&
               response.outcomes.front().calls[event.value].status == CallStatus::Returned) {
      std::ranges::sort(sites);
      rounds.paths.emplace_back(sites.begin(), std::ranges::unique(sites).begin());
    }
  }
  return rounds;
}

}  // namespace heddle
