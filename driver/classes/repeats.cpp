#include "classes/repeats.h"

#include <algorithm>

#include "classes/examine.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr uint32_t kMostRounds = 300;
constexpr uint64_t kRoundsTraceLimit = 100'000;

bool can_count(const Type& type) {
  const bool is_free = type.purpose == Purpose::Key || type.purpose == Purpose::Payload;
  return is_free && (type.kind == TypeKind::String || (type.kind == TypeKind::Integer && type.bits >= 16));
}

}  // namespace

Step Repeat::in_round(const ClassModel& model, uint32_t round) const {
  Step step = call;
  if (!counts) return step;
  Value& value = step.arguments.front();
  if (model.operations[call.operation].parameters.front().type.kind == TypeKind::String) {
    value.text = concat('k', round + 1);
  } else {
    value.number = round + 1;
  }
  return step;
}

std::optional<Repeat> repeat_of(const ClassModel& model, const Step& call) {
  const Operation& operation = model.operations[call.operation];
  if (operation.kind != OperationKind::Method || operation.protocol.use == HandleUse::Ends ||
      operation.protocol.may_free_object || calls_back(model, call))
    return std::nullopt;
  return Repeat{call, !call.arguments.empty() && can_count(operation.parameters.front().type)};
}

RepeatTrace run_rounds(const ClassUnderTest& subject, Worker& worker, Scenario state, const Repeat& repeat) {
  const auto first = static_cast<uint32_t>(state.prefix.size());
  const StepId first_id = state.next_id();
  for (uint32_t round = 0; round < kMostRounds; ++round)
    state.prefix.emplace_back(repeat.in_round(subject.model(), round)).id = first_id + round;
  Request request = replay_of({subject.plan(0), encode(subject.model(), state), {}}, {});
  request.scenario.suffix.clear();
  request.plan.disturb = request.plan.obstruction_free = false;
  request.plan.trace = true;
  request.plan.trace_limit = kRoundsTraceLimit;
  request.plan.untraced_calls = first;
  const Response response = worker.run(request);

  RepeatTrace rounds = {{}, work_of(response)};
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
