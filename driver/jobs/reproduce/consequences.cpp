#include "jobs/reproduce/consequences.h"

#include <algorithm>

#include "scenario/order.h"
#include "scenario/values.h"

namespace heddle {
namespace {

constexpr size_t kPlainLaterCalls = 3;
constexpr uint64_t kConsequenceTraceLimit = 200'000;

Scenario with_later_calls(const ClassModel& model, Scenario scenario, const std::vector<uint32_t>& methods) {
  for (const uint32_t method : methods) {
    const Operation& operation = model.operations[method];
    if (operation.kind != OperationKind::Method) continue;
    const Supply supply(model, scenario);
    for (const StepId receiver :
         operation.receiver == kNoResource ? std::vector{kNoStep} : supply.usable(operation.receiver)) {
      for (Step& call : plain_steps(model, method, supply, receiver, kPlainLaterCalls)) {
        scenario.append(scenario.suffix, std::move(call));
        if (misuse_in(model, scenario)) scenario.suffix.pop_back();
      }
    }
  }
  return scenario;
}

}  // namespace

std::vector<Consequence> consequences_of(const ClassUnderTest& subject, Worker& worker,
                                         const Symptom& symptom, const std::vector<uint32_t>& later_methods) {
  Request request = symptom.replay;
  request.scenario =
      encode(subject.model(), with_later_calls(subject.model(), symptom.scenario, later_methods));
  request.plan.trace = request.plan.allow_bad_access = request.plan.isolate = true;
  request.plan.trace_limit = kConsequenceTraceLimit;
  const Response response = worker.run(request);
  const Trace& trace = response.trace;
  if (trace.bad_accesses.empty()) return {};

  std::vector<Consequence> consequences;
  for (const BadAccess& access : std::span(trace.bad_accesses).subspan(1)) {
    Event event = {};
    event.site = access.site;
    event.context = access.context;
    consequences.push_back({Consequence::Kind::BadAccess, stack_of(event, trace)});
  }
  if (const Outcome& outcome = response.outcomes.front();
      outcome.ending == Ending::Crash || outcome.ending == Ending::MemoryError)
    consequences.push_back({Consequence::Kind::Failure, outcome.stack});

  const auto write = std::ranges::find_if(trace.bad_accesses, [&](const BadAccess& access) {
    const SiteKind kind = subject.sites().site(access.site).kind;
    return kind != SiteKind::Read && kind != SiteKind::AtomicLoad;
  });
  if (write == trace.bad_accesses.end()) return consequences;
  for (const Event& event : std::span(trace.events).subspan(write->event)) {
    const bool ends_variable = (subject.sites().site(event.site).flags & kSiteEndsVariable) != 0;
    if (event.kind == EventKind::Allocate || (event.kind == EventKind::Free && !ends_variable))
      consequences.push_back({Consequence::Kind::Allocator, stack_of(event, trace)});
  }
  return consequences;
}

}  // namespace heddle
